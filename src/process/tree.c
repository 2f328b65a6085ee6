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
        .reaped_seconds = seconds_in(stat.child_user_ticks + stat.child_system_ticks),
        .user_seconds = seconds_in(stat.user_ticks + stat.child_user_ticks),
        .system_seconds = seconds_in(stat.system_ticks + stat.child_system_ticks),
        .forgets_children = stat.ignores_children,
    };
    return true;
}

ProcessList *process_tree(int root)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Process));
    ProcessList *tree = list_new_owning(g_free);
    ProcListing processes = procfs_list_processes();
    for (pid_t pid; (pid = procfs_next(&processes));) {
        Process process;
        if (!read_process(pid, &process))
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
        ProcListing listing = procfs_list_threads(AT(tree, i)->pid);
        for (ThreadId thread = {.pid = AT(tree, i)->pid}; (thread.tid = procfs_next(&listing));)
            g_array_append_val(threads, thread);
    }
}

char *thread_file(ThreadId thread, const char *name)
{
    return g_strdup_printf("/proc/%d/task/%d/%s", thread.pid, thread.tid, name);
}
