/* A library that checks buildoff's preloaded libraries at the moment that $MOMENT names, so that
 * each moment can be the first use. It ends the process with a message if a check fails.
 *
 * With $HIDDEN_SECONDS, the clocks must be that far behind the kernel's. With $BUILDOFF_SHIM, a
 * program that is started in an empty environment must get that variable. */
#include "preloaded_checks.h"

#include "../../src/helper/preload/kernel.h"
#include "../../src/helper/preload/variables.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
#define REQUIRE(condition) require(condition, #condition "\n", sizeof #condition)

enum { THREADS = 8 };

static char *const shell[] = {"/bin/sh", "-c", "test -n \"$BUILDOFF_SHIM\"", NULL};
static char *const no_variables[] = {NULL};
static _Atomic int checks, signals;

static void require(bool holds, const char *text, long size)
{
    if (holds)
        return;
    kernel_call(SYS_write, 2, (long)text, size);
    kernel_call(SYS_exit_group, 1, 0, 0);
}

static bool is_moment(const char *name)
{
    char moment[16];
    variable_read("MOMENT", moment, sizeof moment);
    for (const char *letter = moment; *letter == *name; letter++, name++)
        if (!*name)
            return true;
    return false;
}

static bool is_in_build(void)
{
    char unused[1];
    return variable_read("BUILDOFF_SHIM", unused, sizeof unused);
}

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t expected_time(clockid_t clock)
{
    char hidden[2];
    struct timespec time = {0};
    kernel_call(SYS_clock_gettime, clock, (long)&time, 0);
    bool hides = variable_read("HIDDEN_SECONDS", hidden, sizeof hidden);
    return nanoseconds(time) - (hides ? *hidden - '0' : 0) * SECOND;
}

/* Each reading lies between two of the kernel's, however long the process waits for a CPU. */
static void check_readings(void)
{
    struct timespec by_function = {0}, by_number = {0}, unused;
    struct timeval of_day = {0};
    int64_t before = expected_time(CLOCK_REALTIME_COARSE);
    errno = EDOM;
    clock_gettime(CLOCK_REALTIME, &by_function);
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &by_number);
    gettimeofday(&of_day, NULL);
    time_t seconds = time(NULL);
    REQUIRE(errno == EDOM);
    int64_t after = expected_time(CLOCK_REALTIME);
    REQUIRE(before <= nanoseconds(by_function) && nanoseconds(by_function) <= after);
    REQUIRE(before <= nanoseconds(by_number) && nanoseconds(by_number) <= after);
    REQUIRE(before / SECOND <= of_day.tv_sec && of_day.tv_sec <= after / SECOND);
    REQUIRE(before / SECOND <= seconds && seconds <= after / SECOND);
    REQUIRE(clock_gettime(1000, &unused) == -1 && errno == EINVAL);
}

static void require_success(pid_t child)
{
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* The child is the first to use the library, on its parent's memory. */
static void check_in_vfork(void)
{
    /* NOLINTBEGIN(clang-analyzer-unix.Vfork): real programs do this much there */
    pid_t child = vfork();
    if (child == 0) {
        check_readings();
        if (is_in_build())
            execve(*shell, shell, no_variables);
        _exit(is_in_build());
    }
    /* NOLINTEND(clang-analyzer-unix.Vfork) */
    require_success(child);
}

static void check(void)
{
    int saved = errno;
    check_readings();
    int64_t began = expected_time(CLOCK_MONOTONIC);
    REQUIRE(usleep(100) != 0 || expected_time(CLOCK_MONOTONIC) >= began + 100000);
    pid_t child = 0;
    if (is_in_build()) {
        REQUIRE(posix_spawn(&child, *shell, NULL, NULL, shell, no_variables) == 0);
        require_success(child);
    }
    checks++;
    errno = saved;
}

void check_at(const char *moment)
{
    if (is_moment(moment))
        check();
}

static void *check_with_others(void *barrier)
{
    pthread_barrier_wait(barrier);
    check();
    return NULL;
}

static void check_in_threads(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, check_with_others, &barrier) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void check_in_fork(void)
{
    pid_t child = fork();
    if (child == 0) {
        check();
        _exit(0);
    }
    require_success(child);
}

static void on_signal(int number)
{
    int saved = errno;
    /* ThreadSanitizer's own vfork allocates, so the handler starts its program with posix_spawn. */
    if (signals++ == 0 && is_in_build())
        check();
    check_readings();
    errno = saved;
}

/* The signals arrive while this thread is in dlsym or malloc, and then while it sleeps. */
static void check_in_handlers(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    syscall(SYS_setitimer, ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    while (signals < 5) {
        void *volatile block = malloc(1000);
        free(block);
        REQUIRE(!dlsym(RTLD_DEFAULT, "no_such_function"));
    }
    int before = signals;
    REQUIRE(sleep(100) > 0 && signals > before);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void do_nothing(void)
{
}

#ifdef NO_RESOLVER
#define resolved do_nothing
#else
/* The loader calls this while it relocates this library, and it comes to preloaded ones later. */
__attribute__((used)) static void (*resolve(void))(void)
{
    check_at("resolver");
    return do_nothing;
}

__attribute__((ifunc("resolve"), visibility("hidden"))) void resolved(void);
#endif

/* This runs before the constructor of any preloaded library. */
__attribute__((constructor)) static void start(void)
{
    static const struct {
        const char *moment;
        void (*check)(void);
    } moments[] = {{"constructor", check},
                   {"threads", check_in_threads},
                   {"handler", check_in_handlers},
                   {"fork", check_in_fork},
                   {"vfork", check_in_vfork}};
    resolved();
    for (size_t i = 0; i < sizeof moments / sizeof *moments; i++) {
        if (is_moment(moments[i].moment)) {
            moments[i].check();
            checks++;
        }
    }
}

void check_last(void)
{
    REQUIRE(checks > 0);
    check();
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    int64_t end = expected_time(CLOCK_REALTIME) + 3000000;
    struct timespec deadline = {end / SECOND, end % SECOND};
    pthread_mutex_lock(&mutex);
    while (pthread_cond_timedwait(&condition, &mutex, &deadline) != ETIMEDOUT)
        continue;
    pthread_mutex_unlock(&mutex);
    REQUIRE(expected_time(CLOCK_REALTIME) >= end);
}
