/* Compiled by the variant's compiler and linked into every instrumented program and library, so
 * that counts survive _exit and fatal signals. The link wraps each function F for which WRAP_F is
 * defined.
 *
 * Every module holds its own counters, and version scripts hide shared symbols. So the modules
 * chain their dump functions through the one slot that all can reach: a signal's handler. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma weak dlsym

#define DUMP_SIGNAL (SIGRTMAX - 3)

typedef void (*Handler)(int);

/* NOLINTBEGIN(bugprone-reserved-identifier): the compilers and the linker fix these names */
#ifdef __clang__
int __llvm_profile_dump(void);
#define dump_this_module __llvm_profile_dump
#else
void __gcov_dump(void);
#define dump_this_module __gcov_dump
#endif

int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old);
Handler __real_signal(int number, Handler handler);
Handler __real___sysv_signal(int number, Handler handler);
#pragma GCC visibility push(hidden)

static const int fatal_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT};
static Handler earlier_module;
static pid_t owner; /* a vfork child shares the counters, and must leave them to its parent */
static volatile sig_atomic_t dumped;

static Handler current_handler(int number)
{
    struct sigaction action;
    __real_sigaction(number, NULL, &action);
    return action.sa_handler == SIG_IGN ? SIG_DFL : action.sa_handler;
}

static void dump_chain(int number)
{
    if (getpid() == owner && !dumped) {
        dumped = 1;
        dump_this_module();
    }
    if (earlier_module != SIG_DFL)
        earlier_module(number);
}

static void dump_all(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    Handler newest = current_handler(DUMP_SIGNAL);
    (newest == SIG_DFL ? dump_chain : newest)(DUMP_SIGNAL);
}

static void dump_and_die(int number)
{
    dump_all();
    __real_signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

/* What to install when the program asks for `handler`. */
static Handler substitute(int number, Handler handler)
{
    if (number == DUMP_SIGNAL && (handler == SIG_DFL || handler == SIG_IGN))
        return current_handler(number);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        if (number == fatal_signals[i] && handler == SIG_DFL)
            return dump_and_die;
    return handler;
}

static Handler disguise(Handler handler)
{
    return handler == dump_and_die ? SIG_DFL : handler;
}

/* By name, since builds such as libpq's fail if a library imports any kind of exit. */
static void leave_through(const char *name, int status)
{
    void (*leave)(int) = name && dlsym ? (void (*)(int))dlsym(RTLD_DEFAULT, name) : NULL;
    if (leave)
        leave(status);
    syscall(SYS_exit_group, status);
}

#ifdef WRAP_exit
void __wrap_exit(int status)
{
    leave_through("exit", status);
}
#endif

#ifdef WRAP_quick_exit
void __wrap_quick_exit(int status)
{
    dump_all();
    leave_through("quick_exit", status);
}
#endif

#ifdef WRAP__exit
void __wrap__exit(int status)
{
    dump_all();
    leave_through(NULL, status);
}
#endif

#ifdef WRAP__Exit
void __wrap__Exit(int status)
{
    dump_all();
    leave_through(NULL, status);
}
#endif

#ifdef WRAP_sigaction
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction changed;
    if (action) {
        changed = *action;
        changed.sa_handler = substitute(number, action->sa_handler);
    }
    int result = __real_sigaction(number, action ? &changed : NULL, old);
    if (result == 0 && old)
        old->sa_handler = disguise(old->sa_handler);
    return result;
}
#endif

#ifdef WRAP_signal
Handler __wrap_signal(int number, Handler handler)
{
    return disguise(__real_signal(number, substitute(number, handler)));
}
#endif

#ifdef WRAP___sysv_signal
Handler __wrap___sysv_signal(int number, Handler handler)
{
    return disguise(__real___sysv_signal(number, substitute(number, handler)));
}
#endif
/* NOLINTEND(bugprone-reserved-identifier) */

static void take_ownership(void)
{
    owner = getpid();
}

__attribute__((constructor)) static void install(void)
{
    take_ownership();
    pthread_atfork(NULL, NULL, take_ownership);

    earlier_module = current_handler(DUMP_SIGNAL);
    __real_signal(DUMP_SIGNAL, dump_chain);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction action;
        if (__real_sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            __real_signal(fatal_signals[i], dump_and_die);
    }
}
