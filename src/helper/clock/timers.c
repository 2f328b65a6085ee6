/* Timers that are set for an absolute time. Once a timer is armed the kernel keeps it, so after a
 * later stop it fires early by the run's own clock. */
#include "helper/clock/page.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <sys/timerfd.h>

/* A timer's id does not tell its clock, so none is shifted once any counts CPU time. */
static atomic_bool has_cpu_timer;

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
