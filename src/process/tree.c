#include "process/tree.h"

#include "base/files.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Of /proc/PID/stat, counted from the state. */
enum {
    FIELD_PARENT = 1,
    FIELD_USER = 11,
    FIELD_SYSTEM = 12,
    FIELD_CHILD_USER = 13,
    FIELD_CHILD_SYSTEM = 14,
    FIELD_THREADS = 17,
    FIELD_IGNORED_SIGNALS = 30
};

static double seconds_in(char **fields, int index)
{
    return strtod(fields[index], NULL) / (double)sysconf(_SC_CLK_TCK);
}

static bool read_process(const char *name, Process *process)
{
    g_autofree char *path = path_join("/proc", name, "stat");
    char text[1024] = "";
    const char *name_end = g_ascii_isdigit(*name) && file_peek(path, 0, text, sizeof text - 1)
                               ? strrchr(text, ')')
                               : NULL;
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= FIELD_IGNORED_SIGNALS)
        return false;
    *process = (Process){
        .pid = (int)strtol(name, NULL, 10),
        .parent = (int)strtol(fields[FIELD_PARENT], NULL, 10),
        .ended = *fields[0] == 'Z' && strtol(fields[FIELD_THREADS], NULL, 10) <= 1,
        .reaped_seconds =
            seconds_in(fields, FIELD_CHILD_USER) + seconds_in(fields, FIELD_CHILD_SYSTEM),
        .user_seconds = seconds_in(fields, FIELD_USER) + seconds_in(fields, FIELD_CHILD_USER),
        .system_seconds = seconds_in(fields, FIELD_SYSTEM) + seconds_in(fields, FIELD_CHILD_SYSTEM),
        .forgets_children = strtoull(fields[FIELD_IGNORED_SIGNALS], NULL, 10) >> (SIGCHLD - 1) & 1,
    };
    return true;
}

ProcessList *process_tree(int root)
{
    g_autoptr(Strings) names = folder_list("/proc");
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Process));
    ProcessList *tree = list_new_owning(g_free);
    EACH (const char, name, names) {
        Process process;
        if (!read_process(name, &process))
            continue;
        if (process.pid == root)
            list_add(tree, g_memdup2(&process, sizeof process));
        else
            g_array_append_val(all, process);
    }
    EACH (const Process, member, tree)
        for (guint i = 0; i < all->len; i++)
            if (g_array_index(all, Process, i).parent == member->pid)
                list_add(tree, g_memdup2(&g_array_index(all, Process, i), sizeof(Process)));
    return tree;
}

double process_tree_peak_bytes(int root)
{
    g_autoptr(ProcessList) tree = process_tree(root);
    double peak = NAN;
    for (guint i = 1; i < tree->len; i++) {
        g_autofree char *path = g_strdup_printf("/proc/%d/status", AT(tree, i)->pid);
        char status[4096] = "";
        const char *line =
            file_peek(path, 0, status, sizeof status - 1) ? strstr(status, "\nVmHWM:") : NULL;
        peak = line ? fmax(peak, 1024 * strtod(line + strlen("\nVmHWM:"), NULL)) : peak;
    }
    return peak;
}

void process_tree_add_threads(GArray *threads, int root)
{
    g_autoptr(ProcessList) tree = root ? process_tree(root) : list_new();
    for (guint i = 1; i < tree->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", AT(tree, i)->pid);
        g_autoptr(Strings) names = folder_list(folder);
        EACH (const char, name, names)
            g_array_append_vals(threads, &(ThreadId){AT(tree, i)->pid, (int)strtol(name, NULL, 10)},
                                1);
    }
}

char *thread_file(ThreadId thread, const char *name)
{
    return g_strdup_printf("/proc/%d/task/%d/%s", thread.pid, thread.tid, name);
}
