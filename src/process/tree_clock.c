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
            seconds += known ? (double)used.tv_sec + (double)used.tv_nsec / 1e9 : (double)NAN;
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

/* A child that is reaped during a reading would count twice, or not at all. */
static double seconds_used(int root)
{
    enum { TRIES = 20 };
    for (int try = 0; try < TRIES; try++) {
        g_autoptr(ProcessList) before = process_tree(root);
        double seconds = add_up(before);
        g_autoptr(ProcessList) after = process_tree(root);
        if (are_equal(before, after) && !isnan(seconds))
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

TreeClock tree_clock_start(int root)
{
    g_autoptr(ProcessList) tree = process_tree(root);
    TreeClock clock = {root, seconds_used(root), NULL};
    EACH (const Process, process, tree)
        if (process->forgets_children && !clock.counters)
            clock.counters = g_array_new(false, false, sizeof(int));
    for (guint i = 1; clock.counters && i < tree->len; i++)
        count_threads_of(AT(tree, i), clock.counters);
    return clock;
}

double tree_clock_stop(TreeClock *clock)
{
    if (!clock->counters) {
        double used = seconds_used(clock->root) - clock->start;
        return used < 0 ? 0 : used;
    }
    double seconds = clock->counters->len ? 0 : (double)NAN;
    for (guint i = 0; i < clock->counters->len; i++) {
        g_auto(Descriptor) fd = g_array_index(clock->counters, int, i);
        uint64_t nanoseconds = 0;
        seconds += read(fd, &nanoseconds, sizeof nanoseconds) > 0 ? (double)nanoseconds / 1e9
                                                                  : (double)NAN;
    }
    g_clear_pointer(&clock->counters, g_array_unref);
    return seconds;
}
