/* Notes in the page when a child has crashed. A shell gives only the status of a pipe's last
 * command, and many programs never look at their workers'. But whoever started a process waits for
 * it, and so passes through here.
 *
 * This file and page.c also make a library of their own, for runs that keep the real clock. */
#include "helper/clock/page.h"
#include "helper/preload/real.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each job leads a process group. A shell is known by its name, since nothing else shows that a
 * program drops the statuses of a pipe. */
static bool is_the_runs_shell(void)
{
    char program[256];
    long length = REAL(readlink)("/proc/self/exe", program, sizeof program);
    return length > 2 && program[length - 2] == 's' && program[length - 1] == 'h' &&
           kernel_call(SYS_getpgid, 0, 0, 0) == kernel_call(SYS_getpid, 0, 0, 0);
}

static bool has_failed(int status)
{
    enum { SHELL_KILLED = 128 };
    return WIFSIGNALED(status) ? WTERMSIG(status) != SIGPIPE
                               : WIFEXITED(status) && WEXITSTATUS(status) &&
                                     WEXITSTATUS(status) != SHELL_KILLED + SIGPIPE;
}

/* Returns `status`. */
static int note(int status)
{
    if (status > 0 && WIFSIGNALED(status) && signal_is_crash(WTERMSIG(status)))
        clock_page()->crash = WTERMSIG(status);
    if (status > 0 && has_failed(status) && is_the_runs_shell())
        clock_page()->failed_commands++;
    return status;
}

static pid_t wait_and_note(pid_t pid, int *status, int options, struct rusage *usage)
{
    int own = 0;
    pid_t child = REAL(wait4)(pid, &own, options, usage);
    if (child > 0)
        note(own);
    if (child > 0 && status)
        *status = own;
    return child;
}

pid_t wait(int *status)
{
    return wait_and_note(-1, status, 0, NULL);
}

pid_t waitpid(pid_t pid, int *status, int options)
{
    return wait_and_note(pid, status, options, NULL);
}

pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait_and_note(-1, status, options, usage);
}

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    return wait_and_note(pid, status, options, usage);
}

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    int result = REAL(waitid)(kind, id, info, options);
    siginfo_t *volatile given = info; /* Linux lets it be NULL */
    if (result == 0 && given && given->si_pid &&
        (given->si_code == CLD_KILLED || given->si_code == CLD_DUMPED))
        note(given->si_status);
    return result;
}

/* These two wait inside libc. */
int system(const char *command)
{
    return note(REAL(system)(command));
}

int pclose(FILE *stream)
{
    return note(REAL(pclose)(stream));
}
