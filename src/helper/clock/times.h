/* Arithmetic on times, which the library keeps as nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define SECOND INT64_C(1000000000)
/* A deadline beyond this means "never", and would overflow. */
#define LATEST_SECOND (INT64_MAX / SECOND / 2)

static inline int64_t nanoseconds(struct timespec time)
{
    return (time.tv_sec < LATEST_SECOND ? time.tv_sec : LATEST_SECOND) * SECOND + time.tv_nsec;
}

static inline struct timespec timespec_of(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

static inline bool is_valid(const struct timespec *time)
{
    return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

/* Clocks of CPU time stand still by themselves. */
static inline bool runs_while_stopped(clockid_t clock)
{
    return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

/* Moves a deadline from the run's clock to the real one, and returns it in `space`. An invalid
 * deadline is returned as it is, for libc to refuse. */
static inline const struct timespec *shifted(const struct timespec *deadline, int64_t hidden,
                                             struct timespec *space)
{
    if (!is_valid(deadline) || deadline->tv_sec >= LATEST_SECOND)
        return deadline;
    *space = timespec_of(nanoseconds(*deadline) + hidden);
    return space;
}
