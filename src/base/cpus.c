#include "base/cpus.h"

#include "base/files.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

enum { MOST_CPUS = 1 << 16 };

static char *setting(const char *group, const char *name)
{
    g_autofree char *path = path_join(group, name);
    return file_text(path);
}

/* Version 2 has "QUOTA PERIOD" in one file. No quota is "max" there, and -1 in version 1. */
static double quota_of(const char *group)
{
    g_autofree char *both = setting(group, "cpu.max"), *quota = setting(group, "cpu.cfs_quota_us"),
                    *period = setting(group, "cpu.cfs_period_us");
    char *rest = NULL;
    double share = both              ? g_ascii_strtod(both, &rest)
                   : quota && period ? g_ascii_strtod(quota, NULL)
                                     : 0;
    return share > 0 ? share / g_ascii_strtod(both ? rest : period, NULL) : INFINITY;
}

int cpus_quota(const char *membership, const char *mount)
{
    double least = INFINITY;
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3)
            continue;
        /* A container may see its own group at the top, and none of the path that is named. */
        for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *group = path_join(mount, fields[1], fields[2]);
            least = fmin(least, quota_of(group));
        }
    }
    return least < MOST_CPUS ? (int)ceil(least) : 0;
}

int cpus_available(void)
{
    cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
    int count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                    ? CPU_COUNT_S(sizeof allowed, allowed)
                    : (int)g_get_num_processors();
    g_autofree char *membership = file_text("/proc/self/cgroup");
    int quota = membership ? cpus_quota(membership, "/sys/fs/cgroup") : 0;
    return quota ? MIN(quota, count) : count;
}

CpuTimes cpus_times(void)
{
    enum { IDLE = 3, IO_WAIT = 4, STEAL = 7 };
    char text[256] = "", *next = text + strlen("cpu");
    file_peek("/proc/stat", 0, text, sizeof text - 1);
    double fields[STEAL + 1], all = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        all += fields[i] = g_ascii_strtod(next, &next) / (double)sysconf(_SC_CLK_TCK);
    return (CpuTimes){fields[IDLE] + fields[IO_WAIT], fields[STEAL], all};
}
