#include "process/tree_clock.h"

#include "base/files.h"
#include "process/tree.h"
#include "procfs/procfs.h"

#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double add_up(const ProcessList *tree)
{
    double seconds = 0;
    EACH (const Process, process, tree) {
        clockid_t clock = 0;
        struct timespec used;
        seconds += process->reaped_seconds;
        bool known =
            clock_getcpuclockid(process->pid, &clock) == 0 && clock_gettime(clock, &used) == 0;
        if (process_index)
            seconds += known ? (double)nanoseconds(used) / 1e9 : (double)NAN;
    }
    return seconds;
}

static bool are_equal(const ProcessList *tree, const ProcessList *other)
{
    bool equal = tree->len == other->len;
    for (guint i = 0; equal && i < tree->len; i++) {
        const Process *a = AT(tree, i), *b = AT(other, i);
        equal = a->pid == b->pid && a->reaped_seconds == b->reaped_seconds;
    }
    return equal;
}

/* A child that is reaped during a reading would count twice, or not at all. `*tree` gets the
 * processes as they were last seen. */
static double seconds_used(int root, ProcessList **tree)
{
    enum { TRIES = 20 };
    *tree = process_tree(root);
    for (int try = 0; try < TRIES && process_trees_are_listed(); try++) {
        g_autoptr(ProcessList) before = *tree;
        double seconds = add_up(before);
        *tree = process_tree(root);
        if (are_equal(before, *tree) && !isnan(seconds))
            return seconds;
    }
    return NAN;
}

static void count_threads_of(const Process *process, GArray *counters)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .inherit = 1,
                                         .exclude_kernel = 1};
    ProcListing threads = procfs_list_threads(process->pid);
    for (pid_t thread; (thread = procfs_next(&threads));) {
        int fd =
            (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd >= 0)
            g_array_append_val(counters, fd);
    }
}

static double seconds_counted(const GArray *counters)
{
    double seconds = counters->len ? 0 : (double)NAN;
    for (guint i = 0; i < counters->len; i++) {
        uint64_t nanoseconds = 0;
        seconds += read(g_array_index(counters, int, i), &nanoseconds, sizeof nanoseconds) > 0
                       ? (double)nanoseconds / 1e9
                       : (double)NAN;
    }
    return seconds;
}

/* The children of a process that ignores SIGCHLD are in no one's account, so counters take over. */
static void count_if_needed(TreeClock *clock, const ProcessList *tree)
{
    bool needed = false;
    EACH (const Process, process, tree)
        needed |= process->forgets_children;
    if (!needed)
        return;
    clock->counters = g_array_new(false, false, sizeof(int));
    clock->read = 0;
    for (guint i = 1; i < tree->len; i++)
        count_threads_of(AT(tree, i), clock->counters);
}

double tree_clock_lap(TreeClock *clock)
{
    g_autoptr(ProcessList) tree = NULL;
    double before = clock->read;
    double now = clock->read =
        clock->counters ? seconds_counted(clock->counters) : seconds_used(clock->root, &tree);
    if (tree)
        count_if_needed(clock, tree);
    return now < before ? 0 : now - before;
}

void tree_clock_clear(TreeClock *clock)
{
    for (guint i = 0; clock->counters && i < clock->counters->len; i++)
        descriptor_close(&g_array_index(clock->counters, int, i));
    g_clear_pointer(&clock->counters, g_array_unref);
}
