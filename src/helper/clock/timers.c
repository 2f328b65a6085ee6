/* Timers that the kernel keeps. One that is set for an absolute time is shifted as a deadline is.
 * But once a timer is armed it runs on through every stop, and so fires early by the run's own
 * clock.
 *
 * Most event loops then read the clock, see that nothing is due, and set the timer again for the
 * same moment, which does no harm. A program that takes each firing for a tick does its periodic
 * work too often. The page notes such a timer, so that buildoff can measure that
 * program without stops. */
#include "helper/clock/timers.h"

#include "helper/clock/page.h"
#include "helper/clock/readings.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <sys/timerfd.h>

/* A timer's id does not tell its clock, so none is shifted once any counts CPU time. */
static atomic_bool has_cpu_timer;

void timer_note(int64_t in_ns, bool repeats)
{
    /* Of the timer that was set last: when it is due by the run's clock, and by the real one. */
    static _Atomic int64_t own_due, real_due;
    const int64_t slack = SECOND / 500;
    if (!in_ns && !own_due)
        return;
    int64_t now = own_time(CLOCK_MONOTONIC), hidden = hidden_now(), was_due = own_due;
    bool fired_early = real_due <= now + hidden && now + slack < was_due;
    if (in_ns && (repeats || (fired_early && now + in_ns > was_due + slack)))
        clock_page()->has_early_timers = true;
    own_due = in_ns ? now + in_ns : 0;
    real_due = now + in_ns + hidden;
}

static const struct itimerspec *shifted_timer(const struct itimerspec *timer, bool absolute,
                                              struct itimerspec *space)
{
    /* One that is set for an absolute time was worked out from the clock. */
    if (timer && (!absolute || nanoseconds(timer->it_interval)))
        timer_note(nanoseconds(timer->it_value), nanoseconds(timer->it_interval));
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
    return REAL(timer_settime)(
        id, flags, has_cpu_timer ? timer : shifted_timer(timer, flags & TIMER_ABSTIME, &space),
        old);
}
