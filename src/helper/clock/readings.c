#include "helper/clock/readings.h"

#include "helper/clock/page.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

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

int64_t own_time(clockid_t clock)
{
    return exact_time(REAL(clock_gettime), clock);
}

int read_clock(ClockReader *reader, clockid_t clock, struct timespec *time)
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

int read_time_of_day(ClockReader *reader, struct timeval *time)
{
    struct timespec now = {0};
    int result = read_clock(reader, CLOCK_REALTIME, &now);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return result;
}

/* Programs read whole seconds for logs and seeds. That does not show that their metric comes from
 * this clock, so it does not mark the clock as seen. */
time_t read_seconds(ClockReader *reader, time_t *result)
{
    time_t now = coarse_time(reader, CLOCK_REALTIME_COARSE) / SECOND;
    if (result)
        *result = now;
    return now;
}

/* Benchmarks call this in their inner loops, so everything that it needs is inlined. */
__attribute__((flatten)) int clock_gettime(clockid_t clock, struct timespec *time)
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
