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

/* A shell makes a pipe, forks the command that writes into it, and then forks the next before it
 * waits. That tells such a command from the last of a pipe, and from one in $(...), whose statuses
 * a script may well use. Shells have one thread, and no other program's entries are ever used. */
enum { MOST_WRITERS = 32 };
static _Atomic pid_t writers[MOST_WRITERS], possible_writer;
static atomic_uint writer_count;
static atomic_bool has_new_pipe;

int pipe(int ends[2])
{
    has_new_pipe = true;
    return REAL(pipe)(ends);
}

pid_t fork(void)
{
    pid_t child = REAL(fork)();
    if (child > 0 && possible_writer)
        writers[writer_count++ % MOST_WRITERS] = possible_writer;
    possible_writer = atomic_exchange(&has_new_pipe, false) && child > 0 ? child : 0;
    return child;
}

static bool is_writer(pid_t child)
{
    for (int i = 0; i < MOST_WRITERS; i++)
        if (writers[i] == child)
            return true;
    return false;
}

/* Whether it failed in a way that a shell passes over. A writer whose reader has had enough has
 * not. */
static bool has_lapsed(pid_t child, int status)
{
    enum { SHELL_KILLED = 128 };
    return WIFSIGNALED(status)
               ? WTERMSIG(status) != SIGPIPE
               : WIFEXITED(status) && WEXITSTATUS(status) &&
                     WEXITSTATUS(status) != SHELL_KILLED + SIGPIPE && is_writer(child);
}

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
    if (child > 0 && has_lapsed(child, note(own)) && is_the_runs_shell())
        clock_page()->failed_commands++;
    if (child > 0 && child == possible_writer)
        possible_writer = 0;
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
