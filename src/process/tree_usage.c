#include "process/tree_usage.h"

#include "base/files.h"
#include "procfs/procfs.h"

#include <math.h>

#define LEAST_SEEN_SHARE 0.8
enum { LOOK_MICROSECONDS = 20000 };
enum { RUNNING, QUEUED, SWITCHES, FIELDS }; /* of /proc/PID/task/TID/schedstat */

typedef struct {
    double first[FIELDS], last[FIELDS];
} Task;

struct TreeWatch {
    Ancestors roots;
    int stopping;
    GThread *thread;
    GHashTable *tasks;
    TreeUsage start;
};

static void look_at_task(TreeWatch *watch, const char *path, bool at_start)
{
    char text[128] = "", *next = text;
    if (!file_peek(path, 0, text, sizeof text - 1))
        return;
    Task *task = g_hash_table_lookup(watch->tasks, path);
    if (!task)
        g_hash_table_insert(watch->tasks, g_strdup(path), task = g_new0(Task, 1));
    for (int i = 0; i < FIELDS; i++) {
        task->last[i] = g_ascii_strtod(next, &next);
        task->first[i] = at_start ? task->last[i] : task->first[i];
    }
}

static TreeUsage look(TreeWatch *watch, bool at_start)
{
    TreeUsage usage = {0};
    g_autoptr(ProcessList) tree = process_trees(&watch->roots);
    EACH (const Process, process, tree) {
        usage.user += process->user_seconds;
        usage.system += process->system_seconds;
        ProcListing threads = procfs_list_threads(process->pid);
        for (ThreadId thread = {.pid = process->pid}; (thread.tid = procfs_next(&threads));) {
            g_autofree char *path = thread_file(thread, "schedstat");
            look_at_task(watch, path, at_start);
        }
    }
    return usage;
}

static void *keep_looking(void *data)
{
    TreeWatch *watch = data;
    for (; !g_atomic_int_get(&watch->stopping); g_usleep(LOOK_MICROSECONDS))
        look(watch, false);
    return NULL;
}

TreeWatch *tree_watch_start(const Ancestors *roots)
{
    TreeWatch *watch = g_new(TreeWatch, 1);
    *watch = (TreeWatch){.roots = *roots, .tasks = table_new()};
    watch->start = look(watch, true);
    watch->thread = g_thread_new("watch", keep_looking, watch);
    return watch;
}

TreeUsage tree_watch_stop(TreeWatch *watch)
{
    g_atomic_int_set(&watch->stopping, 1);
    g_thread_join(watch->thread);
    TreeUsage usage = look(watch, false);
    usage.user -= watch->start.user;
    usage.system -= watch->start.system;
    double sums[FIELDS] = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, watch->tasks);
    for (void *task; g_hash_table_iter_next(&iterator, NULL, &task);)
        for (int i = 0; i < FIELDS; i++)
            sums[i] += ((Task *)task)->last[i] - ((Task *)task)->first[i];
    bool seen =
        sums[RUNNING] > 0 && sums[RUNNING] / 1e9 >= LEAST_SEEN_SHARE * (usage.user + usage.system);
    usage.switches = seen ? sums[SWITCHES] : (double)NAN;
    usage.queued = seen ? sums[QUEUED] / 1e9 : (double)NAN;
    g_hash_table_unref(watch->tasks);
    g_free(watch);
    return usage;
}
