#include "process/tree.h"

#include "base/files.h"
#include "procfs/procfs.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static double seconds_in(long long ticks)
{
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

static bool read_process(pid_t pid, Process *process)
{
    ProcStat stat;
    if (!procfs_process_stat(pid, &stat))
        return false;
    *process = (Process){
        .pid = pid,
        .parent = stat.parent,
        .ended = stat.state == 'Z' && stat.threads <= 1,
        .is_fork = stat.unexecuted,
        .is_blocked = stat.state == 'D',
        .reaped_seconds = seconds_in(stat.child_user_ticks + stat.child_system_ticks),
        .user_seconds = seconds_in(stat.user_ticks + stat.child_user_ticks),
        .system_seconds = seconds_in(stat.system_ticks + stat.child_system_ticks),
        .forgets_children = stat.ignores_children,
    };
    return true;
}

static void add_children(ProcessList *tree, int parent)
{
    ProcListing threads = procfs_list_threads(parent);
    for (ThreadId thread = {.pid = parent}; (thread.tid = procfs_next(&threads));) {
        g_autofree char *path = thread_file(thread, "children"), *children = NULL;
        g_file_get_contents(path, &children, NULL, NULL);
        Process process;
        char *next = children;
        for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10)) > 0;)
            if (read_process(child, &process))
                list_add(tree, g_memdup2(&process, sizeof process));
    }
}

bool process_trees_are_listed(void)
{
    return path_exists("/proc/thread-self/children");
}

ProcessList *process_tree(int root)
{
    ProcessList *tree = list_new_owning(g_free);
    Process process;
    if (read_process(root, &process))
        list_add(tree, g_memdup2(&process, sizeof process));
    EACH (const Process, member, tree)
        add_children(tree, member->pid);
    return tree;
}

ProcessList *process_trees(const Ancestors *roots)
{
    ProcessList *all = list_new_owning(g_free);
    for (int i = 0; i < roots->count; i++) {
        g_autoptr(ProcessList) tree = process_tree(roots->pids[i]);
        EACH (const Process, process, tree)
            list_add(all, g_memdup2(process, sizeof *process));
    }
    return all;
}

void process_tree_add_threads(GArray *threads, int root)
{
    g_autoptr(ProcessList) tree = root ? process_tree(root) : list_new();
    for (guint i = 1; i < tree->len; i++) {
        ProcListing listing = procfs_list_threads(AT(tree, i)->pid);
        for (ThreadId thread = {.pid = AT(tree, i)->pid}; (thread.tid = procfs_next(&listing));)
            g_array_append_val(threads, thread);
    }
}

char *thread_file(ThreadId thread, const char *name)
{
    return g_strdup_printf("/proc/%d/task/%d/%s", thread.pid, thread.tid, name);
}
