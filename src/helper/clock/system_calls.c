/* Readings and deadlines that a program passes to syscall(). */
#include "helper/clock/page.h"
#include "helper/clock/readings.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <linux/futex.h>
#include <stdarg.h>
#include <unistd.h>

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
            REAL(syscall)(number, words[0], words[1], words[2],
                          shifted(deadline, hidden, &(struct timespec){0}), words[4], words[5]);
        if (result >= 0 || REAL_ERRNO != ETIMEDOUT || hidden == hidden_now())
            return result;
    }
}
