/* Preloaded into a sliced run that prints its own numbers. It hides the time for which the run was
 * stopped: from the clocks, from deadlines that were read off them, and from sleeps and alarms. */
#include "helper/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
/* A deadline beyond this means "never", and would overflow. */
#define LATEST_SECOND (INT64_MAX / SECOND / 2)

/* libc's own function of that name. */
#define REAL(name)                               \
    __extension__({                              \
        static void *_Atomic found;              \
        if (!found)                              \
            found = find_real(#name);            \
        (__typeof__(name) *)atomic_load(&found); \
    })

static ClockPage unused_page;
static ClockPage *page = &unused_page;
static atomic_bool has_cpu_timer;

/* Before glibc 2.36, dlsym gives the oldest version of the functions for conditions. */
static void *find_real(const char *name)
{
    void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.34");
    newer = newer ? newer : dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    return newer ? newer : dlsym(RTLD_NEXT, name);
}

__attribute__((constructor)) static void attach(void)
{
    int saved = errno;
    const char *id = getenv(CLOCK_VARIABLE);
    void *shared = id ? shmat((int)strtol(id, NULL, 10), NULL, 0) : NULL;
    if (shared && (intptr_t)shared != -1)
        page = shared;
    if (page && page->wants_lines)
        setvbuf(stdout, NULL, _IOLBF, 0);
    (void)REAL(clock_gettime); /* so that a signal handler need not look it up */
    errno = saved;
}

static int64_t hidden_now(void)
{
    int64_t hidden = 0;
    while ((hidden = page->hidden_ns) == CLOCK_HELD)
        sched_yield();
    return hidden;
}

static int64_t nanoseconds(struct timespec time)
{
    return (time.tv_sec < LATEST_SECOND ? time.tv_sec : LATEST_SECOND) * SECOND + time.tv_nsec;
}

static struct timespec timespec_of(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

static bool is_valid(const struct timespec *time)
{
    return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

/* Clocks of CPU time stand still by themselves. */
static bool runs_while_stopped(clockid_t clock)
{
    return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

/* ---- Readings ---- */

/* Negative if there is no such clock. */
static int64_t own_time(clockid_t clock)
{
    struct timespec real;
    int64_t hidden = 0;
    do {
        hidden = hidden_now();
        if (REAL(clock_gettime)(clock, &real) != 0)
            return -1;
    } while (hidden != page->hidden_ns);
    return nanoseconds(real) - hidden;
}

/* As cheap as the real one. A coarse reading less an exact amount could go backwards. */
static int64_t own_coarse_time(clockid_t clock)
{
    static _Atomic int64_t monotonic, realtime;
    _Atomic int64_t *latest = clock == CLOCK_MONOTONIC_COARSE ? &monotonic : &realtime;
    int64_t now = own_time(clock), before = *latest;
    while (before < now && !atomic_compare_exchange_weak(latest, &before, now))
        continue;
    return before < now ? now : before;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!runs_while_stopped(clock))
        return REAL(clock_gettime)(clock, time);
    bool coarse = clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_REALTIME_COARSE;
    int64_t now = coarse ? own_coarse_time(clock) : own_time(clock);
    if (now < 0)
        return -1;
    if (!page->seen && page->hidden_ns > 0)
        page->seen = true;
    *time = timespec_of(now);
    return 0;
}

int gettimeofday(struct timeval *time, void *zone)
{
    struct timeval *volatile wanted = time; /* it may be NULL, whatever the header says */
    if (zone && REAL(gettimeofday)(time, zone) != 0)
        return -1;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    if (wanted)
        *wanted = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

/* Whole seconds go into logs and seeds, and so are no proof that a metric saw the clock. */
time_t time(time_t *result)
{
    time_t now = own_coarse_time(CLOCK_REALTIME_COARSE) / SECOND;
    if (result)
        *result = now;
    return now;
}

int timespec_get(struct timespec *time, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

/* ---- Deadlines ---- */

/* On the real clock. What is no valid time is left for libc to refuse. */
static const struct timespec *shifted(const struct timespec *deadline, int64_t hidden,
                                      struct timespec *space)
{
    if (!is_valid(deadline) || deadline->tv_sec >= LATEST_SECOND)
        return deadline;
    *space = timespec_of(nanoseconds(*deadline) + hidden);
    return space;
}

#define REAL_DEADLINE shifted(deadline, hidden, &(struct timespec){0})

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own */
/* A wait that a stop has cut short is taken up again. */
#define WAIT_AGAIN(type, name, parameters, arguments, timed_out) \
    type name parameters                                         \
    {                                                            \
        for (;;) {                                               \
            int64_t hidden = hidden_now();                       \
            type result = REAL(name) arguments;                  \
            if (!(timed_out) || hidden == hidden_now())          \
                return result;                                   \
        }                                                        \
    }

/* Waiting again could miss a signal, so this ends as the spurious wakeup that callers allow for. */
#define WAKE_EARLY(name, parameters, arguments, timed_out)                   \
    int name parameters                                                      \
    {                                                                        \
        int64_t hidden = hidden_now();                                       \
        int result = REAL(name) arguments;                                   \
        return result == (timed_out) && hidden != hidden_now() ? 0 : result; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEADLINE const struct timespec *deadline
#define RETURNED (result == ETIMEDOUT)
#define IN_ERRNO (result < 0 && errno == ETIMEDOUT)

/* clang-format off */
WAKE_EARLY(pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, DEADLINE),
           (condition, mutex, REAL_DEADLINE), ETIMEDOUT)
WAKE_EARLY(pthread_cond_clockwait,
           (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, DEADLINE),
           (condition, mutex, clock, REAL_DEADLINE), ETIMEDOUT)
WAKE_EARLY(cnd_timedwait, (cnd_t *condition, mtx_t *mutex, DEADLINE),
           (condition, mutex, REAL_DEADLINE), thrd_timedout)
WAIT_AGAIN(int, mtx_timedlock, (mtx_t *mutex, DEADLINE),
           (mutex, REAL_DEADLINE), result == thrd_timedout)
WAIT_AGAIN(int, pthread_mutex_timedlock, (pthread_mutex_t *mutex, DEADLINE),
           (mutex, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_mutex_clocklock, (pthread_mutex_t *mutex, clockid_t clock, DEADLINE),
           (mutex, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, DEADLINE),
           (lock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, DEADLINE),
           (lock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_clockrdlock, (pthread_rwlock_t *lock, clockid_t clock, DEADLINE),
           (lock, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_clockwrlock, (pthread_rwlock_t *lock, clockid_t clock, DEADLINE),
           (lock, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_timedjoin_np, (pthread_t thread, void **value, DEADLINE),
           (thread, value, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_clockjoin_np, (pthread_t thread, void **value, clockid_t clock, DEADLINE),
           (thread, value, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, sem_timedwait, (sem_t *semaphore, DEADLINE),
           (semaphore, REAL_DEADLINE), IN_ERRNO)
WAIT_AGAIN(int, sem_clockwait, (sem_t *semaphore, clockid_t clock, DEADLINE),
           (semaphore, clock, REAL_DEADLINE), IN_ERRNO)
WAIT_AGAIN(int, mq_timedsend, (mqd_t queue, const char *text, size_t size, unsigned rank, DEADLINE),
           (queue, text, size, rank, REAL_DEADLINE), IN_ERRNO)
WAIT_AGAIN(ssize_t, mq_timedreceive, (mqd_t queue, char *text, size_t size, unsigned *rank, DEADLINE),
           (queue, text, size, rank, REAL_DEADLINE), IN_ERRNO)
/* clang-format on */

/* The C++ and Rust libraries wait on futexes this way. */
long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_clock_gettime)
        return clock_gettime((clockid_t)words[0], (struct timespec *)words[1]);
    if (number != SYS_futex || (words[1] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET)
        return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    for (const struct timespec *deadline = (const struct timespec *)words[3];;) {
        int64_t hidden = hidden_now();
        long result =
            REAL(syscall)(number, words[0], words[1], words[2], REAL_DEADLINE, words[4], words[5]);
        if (!IN_ERRNO || hidden == hidden_now())
            return result;
    }
}

/* ---- Timers. Once armed they are the kernel's, and a later stop brings them forward. ---- */

static const struct itimerspec *shifted_timer(const struct itimerspec *timer, bool absolute,
                                              struct itimerspec *space)
{
    if (!absolute || !timer || !(timer->it_value.tv_sec || timer->it_value.tv_nsec))
        return timer;
    *space = *timer;
    shifted(&timer->it_value, hidden_now(), &space->it_value);
    return space;
}

int timerfd_settime(int fd, int flags, const struct itimerspec *timer, struct itimerspec *old)
{
    struct itimerspec space;
    return REAL(timerfd_settime)(fd, flags, shifted_timer(timer, flags & TFD_TIMER_ABSTIME, &space),
                                 old);
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *id)
{
    if (!runs_while_stopped(clock))
        has_cpu_timer = true;
    return REAL(timer_create)(clock, event, id);
}

int timer_settime(timer_t id, int flags, const struct itimerspec *timer, struct itimerspec *old)
{
    struct itimerspec space;
    bool absolute = (flags & TIMER_ABSTIME) && !has_cpu_timer;
    return REAL(timer_settime)(id, flags, shifted_timer(timer, absolute, &space), old);
}

/* ---- Sleeps and alarms, with which load generators end a run. ---- */

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (!runs_while_stopped(clock) || !is_valid(time))
        return REAL(clock_nanosleep)(clock, flags, time, left);
    bool absolute = flags & TIMER_ABSTIME;
    int64_t end = nanoseconds(*time) + (absolute ? 0 : own_time(CLOCK_MONOTONIC)), hidden = 0;
    const struct timespec until = timespec_of(end), *deadline = &until;
    int result = 0;
    do {
        hidden = hidden_now();
        result = REAL(clock_nanosleep)(absolute ? clock : CLOCK_MONOTONIC, TIMER_ABSTIME,
                                       REAL_DEADLINE, NULL);
    } while (!result && hidden != hidden_now());
    if (result == EINTR && !absolute && left) {
        int64_t rest = end - own_time(CLOCK_MONOTONIC);
        *left = timespec_of(rest > 0 ? rest : 0);
    }
    return result;
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
    int problem = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
    if (problem)
        errno = problem;
    return problem ? -1 : 0;
}

int usleep(useconds_t microseconds)
{
    struct timespec time = timespec_of(microseconds * INT64_C(1000));
    return nanosleep(&time, NULL);
}

unsigned sleep(unsigned seconds)
{
    struct timespec time = {seconds, 0};
    return nanosleep(&time, &time) == 0 ? 0 : (unsigned)time.tv_sec;
}

/* NULL if the process has none, and cannot or need not get one. */
static ClockAlarm *own_alarm(bool needed)
{
    int32_t self = getpid();
    for (int i = 0; page != &unused_page && i < CLOCK_ALARMS; i++) {
        int32_t owner = 0;
        if (page->alarms[i].process == self ||
            (needed && atomic_compare_exchange_strong(&page->alarms[i].process, &owner, self)))
            return &page->alarms[i];
    }
    return NULL;
}

unsigned alarm(unsigned seconds)
{
    ClockAlarm *slot = own_alarm(seconds > 0);
    unsigned real_rest = REAL(alarm)(slot ? 0 : seconds);
    int64_t now = own_time(CLOCK_MONOTONIC),
            due = slot ? atomic_exchange(&slot->due_ns, seconds ? now + seconds * SECOND : 0) : 0;
    return due > now ? (unsigned)((due - now + SECOND - 1) / SECOND) : real_rest;
}

/* It replaces an alarm. */
int setitimer(__itimer_which_t which, const struct itimerval *timer, struct itimerval *old)
{
    ClockAlarm *slot = which == ITIMER_REAL ? own_alarm(false) : NULL;
    if (slot)
        slot->due_ns = 0;
    return REAL(setitimer)(which, timer, old);
}
