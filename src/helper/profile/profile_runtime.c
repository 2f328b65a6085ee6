/* Compiled by the variant's compiler and linked into every instrumented program and library, so
 * that counts survive _exit, exec and fatal signals, and are not doubled by fork, and ProfileSaves
 * shows those that are lost. The link wraps each function F for which WRAP_F is defined.
 *
 * Every module holds its own counters, and version scripts hide shared symbols. So the modules
 * chain their dump functions through the one slot that all can reach: a signal's handler. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "../protocol.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef SAVES_PATH
#define SAVES_PATH BUILD_SAVES
#endif

#pragma weak dlsym

#define DUMP_SIGNAL (SIGRTMAX - 3)

/* What the chain is asked to do around exec, in place of a signal's number. */
enum { FLUSH = -1, RESUME = -2 };

typedef void (*Handler)(int);

/* NOLINTBEGIN(*-reserved-identifier): the compilers and the linker fix these names */
#ifdef __clang__
/* Defining this leaves the starting and the writing to this file. */
__attribute__((visibility("hidden"))) int __llvm_profile_runtime;
void __llvm_profile_initialize_file(void);
int __llvm_profile_write_file(void);
void __llvm_profile_reset_counters(void);
#define dump_this_module __llvm_profile_write_file
#define reset_counters __llvm_profile_reset_counters
#define DUMPS_AT_EXEC 0
#define DIVERTING_VARIABLE "LLVM_PROFILE_FILE"
#else
void __gcov_dump(void);
void __gcov_reset(void);
#define dump_this_module __gcov_dump
#define reset_counters __gcov_reset
/* Even in a child of vfork, after which it takes the parent for finished until it is reset. */
#define DUMPS_AT_EXEC 1
#define DIVERTING_VARIABLE "GCOV_PREFIX"
#endif

int __real_daemon(int keep_folder, int keep_streams);
int __real_execv(const char *path, char *const arguments[]);
int __real_execvp(const char *name, char *const arguments[]);
int __real_execve(const char *path, char *const arguments[], char *const variables[]);
int __real_execvpe(const char *name, char *const arguments[], char *const variables[]);
int __real_fexecve(int fd, char *const arguments[], char *const variables[]);
int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old);
Handler __real_signal(int number, Handler handler);
Handler __real___sysv_signal(int number, Handler handler);
#pragma GCC visibility push(hidden)

static const int fatal_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT};
static Handler earlier_module;
static pid_t owner; /* a vfork child shares the counters, and must leave them to its parent */
static volatile sig_atomic_t dumped;
static ProfileSaves *saves;
static SaveSlot *slot;
static mode_t usual_mask;

static int64_t cpu_ns(void)
{
    struct timespec used = {0, 0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

static void take_slot(void)
{
    slot = NULL;
    for (int i = 0; saves && !slot && i < SAVE_SLOTS; i++) {
        SaveSlot *next = &saves->slots[(owner + i) % SAVE_SLOTS];
        int32_t nobody = 0;
        slot = atomic_compare_exchange_strong(&next->process, &nobody, owner) ? next : NULL;
    }
    if (slot) {
        slot->began_ns = cpu_ns();
        prctl(PR_GET_NAME, slot->name);
    } else if (saves) {
        saves->without_slot++;
    }
}

static void leave_slot(void)
{
    if (!slot || getpid() != owner)
        return;
    if (earlier_module == SIG_DFL) { /* the first module speaks for the process */
        saves->saved_processes++;
        saves->saved_ns += cpu_ns() - slot->began_ns;
    }
    slot->process = 0;
    slot = NULL;
}

/* A server's workers may run as another user than the one who makes the files. */
static void before_writing(void)
{
    usual_mask = umask(0);
    errno = 0;
}

/* The compilers' runtimes tell of a failure only on standard error, and in errno. Telling may
 * fail in its turn, with EBADF or EPIPE. */
static void after_writing(void)
{
    static const int failures[] = {EACCES, EPERM,  ENOSPC, EDQUOT,       EFBIG,   EROFS, EIO,
                                   EMFILE, ENFILE, ENOMEM, ENAMETOOLONG, ENOTDIR, EBADF, EPIPE};
    int failure = 0;
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++)
        failure = errno == failures[i] ? errno : failure;
    umask(usual_mask);
    if (!slot || getpid() != owner)
        return;
    if (!failure && access(SAVES_PATH, F_OK) != 0) /* after chroot, they went astray */
        failure = errno;
    if (failure) {
        slot->write_errno = failure;
        slot->failed_ns = cpu_ns();
        saves->failed_writes++;
    } else if (!getenv(DIVERTING_VARIABLE)) {
        leave_slot();
    }
}

static Handler current_handler(int number)
{
    struct sigaction action;
    __real_sigaction(number, NULL, &action);
    return action.sa_handler == SIG_IGN ? SIG_DFL : action.sa_handler;
}

static void dump_chain(int number)
{
    int own = getpid() == owner;
    if (number == RESUME) {
        if (own && !slot)
            take_slot();
    } else if (!dumped && (own || (number == FLUSH && DUMPS_AT_EXEC))) {
        dumped = number != FLUSH;
        before_writing();
        dump_this_module();
        after_writing();
        if (number == FLUSH)
            reset_counters();
    }
    if (earlier_module != SIG_DFL)
        earlier_module(number);
}

static void tell_all(int number)
{
    Handler newest = current_handler(DUMP_SIGNAL);
    (newest == SIG_DFL ? dump_chain : newest)(number);
}

static void dump_all(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    tell_all(DUMP_SIGNAL);
}

/* After an exec that failed, the counting goes on. */
static int resume(int result)
{
    int cause = errno;
    tell_all(RESUME);
    errno = cause;
    return result;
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

#ifdef WRAP_daemon
/* The parent ends inside libc. */
int __wrap_daemon(int keep_folder, int keep_streams)
{
    tell_all(FLUSH);
    return resume(__real_daemon(keep_folder, keep_streams));
}
#endif

#ifdef WRAP_execv
int __wrap_execv(const char *path, char *const arguments[])
{
    tell_all(FLUSH);
    return resume(__real_execv(path, arguments));
}
#endif

#ifdef WRAP_execvp
int __wrap_execvp(const char *name, char *const arguments[])
{
    tell_all(FLUSH);
    return resume(__real_execvp(name, arguments));
}
#endif

#ifdef WRAP_execve
int __wrap_execve(const char *path, char *const arguments[], char *const variables[])
{
    tell_all(FLUSH);
    return resume(__real_execve(path, arguments, variables));
}
#endif

#ifdef WRAP_execvpe
int __wrap_execvpe(const char *name, char *const arguments[], char *const variables[])
{
    tell_all(FLUSH);
    return resume(__real_execvpe(name, arguments, variables));
}
#endif

#ifdef WRAP_fexecve
int __wrap_fexecve(int fd, char *const arguments[], char *const variables[])
{
    tell_all(FLUSH);
    return resume(__real_fexecve(fd, arguments, variables));
}
#endif

/* Of execl and its like. `rest` goes on after the NULL with the environment, if it `has_own`. */
static int exec_list(__typeof__(&__real_execve) exec, const char *path, const char *first,
                     va_list rest, int has_own)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *next = first; next; next = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **arguments = alloca(count * sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = i ? va_arg(rest, char *) : (char *)first;
    char **variables = has_own ? va_arg(rest, char **) : environ;
    tell_all(FLUSH);
    return resume(exec(path, arguments, variables));
}

#define WRAP_LIST(function, exec, has_own)                          \
    int __wrap_##function(const char *path, const char *first, ...) \
    {                                                               \
        va_list rest;                                               \
        va_start(rest, first);                                      \
        int result = exec_list(exec, path, first, rest, has_own);   \
        va_end(rest);                                               \
        return result;                                              \
    }

#ifdef WRAP_execl
WRAP_LIST(execl, __real_execve, 0)
#endif
#ifdef WRAP_execle
WRAP_LIST(execle, __real_execve, 1)
#endif
#ifdef WRAP_execlp
WRAP_LIST(execlp, __real_execvpe, 0)
#endif
/* NOLINTEND(*-reserved-identifier) */

static void take_ownership(void)
{
    owner = getpid();
    take_slot();
}

/* What has been counted so far is the parent's to write. */
static void begin_child(void)
{
    reset_counters();
    take_ownership();
}

/* The file does not exist yet while the build runs tools that it has made itself. */
static void open_saves(void)
{
    int fd = getenv(DISCARD_COUNTS_VARIABLE) ? -1 : open(SAVES_PATH, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return;
    void *mapped = mmap(NULL, sizeof *saves, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    saves = mapped == MAP_FAILED ? NULL : mapped;
    close(fd);
}

/* At an ordinary exit, gcc writes in a destructor of priority 100, between these two. */
__attribute__((destructor(101))) static void before_exit(void)
{
    if (!dumped)
        before_writing();
}

__attribute__((destructor(99))) static void at_exit(void)
{
    if (dumped)
        return;
    dumped = 1;
#ifdef __clang__
    dump_this_module();
#endif
    after_writing();
}

__attribute__((constructor(101))) static void install(void)
{
    int usual_errno = errno;
#ifdef __clang__
    __llvm_profile_initialize_file();
#endif
    open_saves();
    take_ownership();
    pthread_atfork(NULL, NULL, begin_child);
    errno = usual_errno;

    earlier_module = current_handler(DUMP_SIGNAL);
    __real_signal(DUMP_SIGNAL, dump_chain);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction action;
        if (__real_sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            __real_signal(fatal_signals[i], dump_and_die);
    }
}
