/* Readings of the run's own clock, for the library's other stand-ins. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#pragma GCC visibility push(hidden)

/* Reads a real clock, as clock_gettime does. */
typedef int ClockReader(clockid_t clock, struct timespec *time);

/* In nanoseconds, or negative if there is no such clock. It does not mark the clock as seen. */
int64_t own_time(clockid_t clock);
/* These do what clock_gettime, gettimeofday and time do, and get the real time from `reader`. */
int read_clock(ClockReader *reader, clockid_t clock, struct timespec *time);
int read_time_of_day(ClockReader *reader, struct timeval *time);
time_t read_seconds(ClockReader *reader, time_t *result);

#pragma GCC visibility pop
