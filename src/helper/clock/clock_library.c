/* Preloaded into a sliced run that prints its own numbers. It hides the time for which the run was
 * stopped: from the clocks, from deadlines that were read off them, and from sleeps and alarms. */
#include "helper/preload/kernel.h"
#include "helper/preload/real.h"
#include "helper/preload/variables.h"
#include "helper/protocol.h"

#include <errno.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
/* A deadline beyond this means "never", and would overflow. */
#define LATEST_SECOND (INT64_MAX / SECOND / 2)

/* Stands for the shared page in a process that has none. It hides no time. */
static ClockPage private_page;
static ClockPage *_Atomic chosen_page;
static atomic_bool has_cpu_timer;

/* NULL if the environment names no page, or one that this process cannot attach. */
static ClockPage *attach_shared_page(void)
{
    char digits[11];
    if (!variable_read(CLOCK_VARIABLE, digits, sizeof digits) || !*digits)
        return NULL;
    long id = 0;
    for (const char *digit = digits; *digit; digit++) {
        if (*digit < '0' || *digit > '9')
            return NULL;
        id = id * 10 + (*digit - '0');
    }
    long address = kernel_call(SYS_shmat, id, 0, 0);
    return address < 0 && address > -4096 ? NULL : (ClockPage *)address;
}

/* Several threads may come here at once, or a signal handler while its thread is here. The first
 * choice holds for all of them and for good, so a process never changes from one clock to another.
 */
__attribute__((noinline)) static ClockPage *choose_page(void)
{
    ClockPage *shared = attach_shared_page(), *own = shared ? shared : &private_page, *first = NULL;
    if (atomic_compare_exchange_strong(&chosen_page, &first, own))
        return own;
    if (shared)
        kernel_call(SYS_shmdt, (long)shared, 0, 0);
    return first;
}

static ClockPage *clock_page(void)
{
    ClockPage *page = chosen_page;
    return page ? page : choose_page();
}

/* Chooses the page before the program can change its user or its environment. */
__attribute__((constructor)) static void start(void)
{
    int saved = REAL_ERRNO;
    if (clock_page()->wants_lines)
        REAL(setvbuf)(stdout, NULL, _IOLBF, 0);
    REAL_ERRNO = saved;
}

static int64_t hidden_now(void)
{
    int64_t hidden = 0;
    while ((hidden = clock_page()->hidden_ns) == CLOCK_HELD)
        kernel_call(SYS_sched_yield, 0, 0, 0);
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

/* Reads a real clock, as clock_gettime does. */
typedef int ClockReader(clockid_t clock, struct timespec *time);

/* Negative if there is no such clock. A reading that a stop came into is taken again. */
static inline int64_t exact_time(ClockReader *reader, clockid_t clock)
{
    struct timespec real;
    int64_t hidden = 0;
    do {
        hidden = hidden_now();
        if (reader(clock, &real) != 0)
            return -1;
    } while (hidden != clock_page()->hidden_ns);
    return nanoseconds(real) - hidden;
}

/* A coarse clock moves in steps, but the hidden time is exact, so their difference can go backwards
 * after a stop. This never returns less than it did before. */
static int64_t coarse_time(ClockReader *reader, clockid_t clock)
{
    static _Atomic int64_t monotonic, realtime;
    _Atomic int64_t *latest = clock == CLOCK_MONOTONIC_COARSE ? &monotonic : &realtime;
    int64_t now = exact_time(reader, clock), before = *latest;
    while (before < now && !atomic_compare_exchange_weak(latest, &before, now))
        continue;
    return before < now ? now : before;
}

static int64_t own_time(clockid_t clock)
{
    return exact_time(REAL(clock_gettime), clock);
}

static inline int read_clock(ClockReader *reader, clockid_t clock, struct timespec *time)
{
    if (!runs_while_stopped(clock))
        return reader(clock, time);
    bool coarse = clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_REALTIME_COARSE;
    int64_t now = coarse ? coarse_time(reader, clock) : exact_time(reader, clock);
    if (now < 0)
        return -1;
    ClockPage *page = clock_page();
    if (!page->seen && page->hidden_ns > 0)
        page->seen = true;
    *time = timespec_of(now);
    return 0;
}

static int read_time_of_day(ClockReader *reader, struct timeval *time)
{
    struct timespec now = {0};
    int result = read_clock(reader, CLOCK_REALTIME, &now);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return result;
}

/* Programs read whole seconds for logs and seeds. That does not show that their metric comes from
 * this clock, so it does not mark the clock as seen. */
static time_t read_seconds(ClockReader *reader, time_t *result)
{
    time_t now = coarse_time(reader, CLOCK_REALTIME_COARSE) / SECOND;
    if (result)
        *result = now;
    return now;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    return read_clock(REAL(clock_gettime), clock, time);
}

int gettimeofday(struct timeval *time, void *zone)
{
    struct timeval *volatile wanted = time; /* it may be NULL, whatever the header says */
    if (zone && REAL(gettimeofday)(time, zone) != 0)
        return -1;
    return read_time_of_day(REAL(clock_gettime), wanted);
}

time_t time(time_t *result)
{
    return read_seconds(REAL(clock_gettime), result);
}

int timespec_get(struct timespec *time, int base)
{
    return base == TIME_UTC && read_clock(REAL(clock_gettime), CLOCK_REALTIME, time) == 0 ? base
                                                                                          : 0;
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
#define IN_ERRNO (result < 0 && REAL_ERRNO == ETIMEDOUT)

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

/* A caller of syscall() may be avoiding clock_gettime because it stands in for that function
 * itself, so its readings must not go through it. */
static int ask_kernel(clockid_t clock, struct timespec *time)
{
    return (int)REAL(syscall)(SYS_clock_gettime, clock, time);
}

/* Some programs read clocks this way, and the C++ and Rust libraries wait on futexes this way. */
long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_clock_gettime)
        return read_clock(ask_kernel, (clockid_t)words[0], (struct timespec *)words[1]);
    if (number == SYS_gettimeofday)
        return words[1] && REAL(syscall)(number, NULL, words[1]) != 0
                   ? -1
                   : read_time_of_day(ask_kernel, (struct timeval *)words[0]);
#ifdef SYS_time
    if (number == SYS_time)
        return read_seconds(ask_kernel, (time_t *)words[0]);
#endif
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

static int sleep_on(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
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
    if (result == EINTR) {
        /* ThreadSanitizer holds a signal back until the next call that it intercepts, which
         * clock_nanosleep may not be. This reading lets the handler run before the sleep returns.
         */
        int64_t rest = end - own_time(CLOCK_MONOTONIC);
        if (left && !absolute)
            *left = timespec_of(rest > 0 ? rest : 0);
    }
    return result;
}

static int sleep_for(const struct timespec *time, struct timespec *left)
{
    int problem = sleep_on(CLOCK_MONOTONIC, 0, time, left);
    if (problem)
        REAL_ERRNO = problem;
    return problem ? -1 : 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    return sleep_on(clock, flags, time, left);
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
    return sleep_for(time, left);
}

int usleep(useconds_t microseconds)
{
    struct timespec time = timespec_of(microseconds * INT64_C(1000));
    return sleep_for(&time, NULL);
}

unsigned sleep(unsigned seconds)
{
    struct timespec time = {seconds, 0};
    return sleep_for(&time, &time) == 0 ? 0 : (unsigned)time.tv_sec;
}

/* NULL if the process has none, and cannot or need not get one. */
static ClockAlarm *own_alarm(bool needed)
{
    ClockPage *page = clock_page();
    int32_t self = (int32_t)kernel_call(SYS_getpid, 0, 0, 0);
    for (int i = 0; page != &private_page && i < CLOCK_ALARMS; i++) {
        int32_t owner = page->alarms[i].process;
        /* If another thread of this process takes the slot first, `owner` becomes `self`. */
        if ((needed && !owner &&
             atomic_compare_exchange_strong(&page->alarms[i].process, &owner, self)) ||
            owner == self)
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
