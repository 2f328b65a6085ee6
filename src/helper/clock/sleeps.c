/* Sleeps, which last as long as was asked by the run's own clock. */
#include "helper/clock/page.h"
#include "helper/clock/readings.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <unistd.h>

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
                                       shifted(deadline, hidden, &(struct timespec){0}), NULL);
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
