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

/* Returns `status`. */
static int note(int status)
{
    if (status > 0 && WIFSIGNALED(status) && signal_is_crash(WTERMSIG(status)))
        clock_page()->crash = WTERMSIG(status);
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
