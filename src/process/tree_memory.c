#include "process/tree_memory.h"

#include "base/files.h"
#include "base/units.h"

#include <math.h>

#define LEAST_GAP_SECONDS 0.001

struct MemoryWatch {
    Ancestors roots;
    GThread *thread;
    gint is_over;
    double peak;
};

/* A file of /proc/PID with lines such as "VmHWM:  1024 kB". */
typedef struct {
    char text[4096];
} Sizes;

static Sizes sizes_of(int pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    Sizes sizes = {""};
    file_peek(path, 0, sizes.text, sizeof sizes.text - 1);
    return sizes;
}

/* NaN if it has no such line. */
static double bytes_in(const Sizes *sizes, const char *field)
{
    g_autofree char *start = g_strconcat("\n", field, ":", NULL);
    const char *line = strstr(sizes->text, start);
    return line ? 1024 * g_ascii_strtod(line + strlen(start), NULL) : (double)NAN;
}

double tree_memory_of_largest(int root)
{
    g_autoptr(ProcessList) tree = process_tree(root);
    double peak = NAN;
    for (guint i = 1; i < tree->len; i++) {
        Sizes status = sizes_of(AT(tree, i)->pid, "status");
        peak = fmax(peak, bytes_in(&status, "VmHWM"));
    }
    return peak;
}

/* A child of vfork runs in its parent's memory, and would show all of that as its own. */
static bool borrows_memory(const ProcessList *tree, const Process *process)
{
    EACH (const Process, parent, tree)
        if (parent->pid == process->parent)
            return process->is_fork && parent->is_blocked;
    return false;
}

static bool is_root(const Ancestors *roots, int pid)
{
    for (int i = 0; i < roots->count; i++)
        if (roots->pids[i] == pid)
            return true;
    return false;
}

/* The kernel gives each process its share of every page. Pages of files, such as libc's, are also
 * shared with strangers, so those count at least in full for the process that has most. */
static double bytes_held(const Ancestors *roots, const ProcessList *tree)
{
    double own = 0, of_files = 0, most_of_files = 0;
    EACH (const Process, process, tree) {
        if (is_root(roots, process->pid) || borrows_memory(tree, process))
            continue;
        Sizes shares = sizes_of(process->pid, "smaps_rollup"),
              status = sizes_of(process->pid, "status");
        own += fmax(0, bytes_in(&shares, "Pss_Anon") + bytes_in(&shares, "Pss_Shmem"));
        of_files += fmax(0, bytes_in(&shares, "Pss_File"));
        most_of_files = fmax(most_of_files, bytes_in(&status, "RssFile"));
    }
    return own + fmax(of_files, most_of_files);
}

/* When a fork ends or runs another program, the shares of its relatives grow. Some pages would then
 * be counted for it and again for them. */
static bool forks_have_stayed(const ProcessList *before, const ProcessList *after)
{
    EACH (const Process, process, before) {
        bool stayed = !process->is_fork || process->ended;
        EACH (const Process, later, after)
            stayed |= later->pid == process->pid && later->is_fork && !later->ended &&
                      borrows_memory(before, process) == borrows_memory(after, later);
        if (!stayed)
            return false;
    }
    return true;
}

static void *keep_looking(void *data)
{
    MemoryWatch *watch = data;
    for (bool last = false; !last;) {
        last = g_atomic_int_get(&watch->is_over);
        double since = seconds_now();
        g_autoptr(ProcessList) before = process_trees(&watch->roots);
        double bytes = bytes_held(&watch->roots, before);
        g_autoptr(ProcessList) after = bytes > watch->peak ? process_trees(&watch->roots) : NULL;
        if (after && forks_have_stayed(before, after))
            watch->peak = bytes;
        if (!last)
            g_usleep((gulong)(G_USEC_PER_SEC * fmax(LEAST_GAP_SECONDS, seconds_now() - since)));
    }
    return NULL;
}

MemoryWatch *memory_watch_start(Ancestors roots)
{
    MemoryWatch *watch = g_new0(MemoryWatch, 1);
    watch->roots = roots;
    watch->thread = g_thread_new("memory", keep_looking, watch);
    return watch;
}

double memory_watch_end(MemoryWatch *watch)
{
    if (!watch)
        return NAN;
    g_atomic_int_set(&watch->is_over, true);
    g_thread_join(watch->thread);
    double peak = watch->peak;
    g_free(watch);
    return peak;
}
