#include "helper/launcher/children.h"

#include "helper/support.h"
#include "procfs/procfs.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t signalled[4096]; /* negative for a whole group */
static size_t signalled_count;

bool children_exist(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static bool is_first_signal(pid_t pid)
{
    for (size_t i = 0; i < signalled_count; i++)
        if (signalled[i] == pid || signalled[i] == -getpgid(pid))
            return false;
    return true;
}

/* Safe against reused ids: a child's id stays taken until this process reaps it. */
void children_signal_once(int signal)
{
    ProcListing processes = procfs_list_processes();
    if (!processes.folder)
        die("/proc is not mounted");
    for (pid_t pid; (pid = procfs_next(&processes));) {
        if (procfs_parent(pid) != getpid() || (signal != SIGKILL && !is_first_signal(pid)))
            continue;
        /* A shell does not pass signals on to the command that it waits for. */
        pid_t target = getpgid(pid) == pid && (signal == SIGKILL || is_shell(pid)) ? -pid : pid;
        kill(target, signal);
        if (signalled_count < COUNT_OF(signalled))
            signalled[signalled_count++] = target;
    }
}

void children_kill_all(void)
{
    /* Each generation that dies hands its children to the launcher. */
    while (children_exist()) {
        children_signal_once(SIGKILL);
        usleep(1000);
        while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
            continue;
    }
}
