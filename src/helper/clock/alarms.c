/* Load generators often end a run with alarm(). The kernel's alarm would count the stopped time, so
 * the process notes in the shared page when it is due, and the launcher sends the signal. */
#include "helper/clock/page.h"
#include "helper/clock/readings.h"
#include "helper/clock/timers.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <unistd.h>

/* This process's slot in the page. If it has none, it takes a free one if `needed`, or gets NULL.
 */
static ClockAlarm *own_alarm(bool needed)
{
    ClockPage *page = clock_page();
    int32_t self = (int32_t)kernel_call(SYS_getpid, 0, 0, 0);
    for (int i = 0; clock_page_is_shared() && i < CLOCK_ALARMS; i++) {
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

static int64_t nanoseconds_in(struct timeval time)
{
    return nanoseconds((struct timespec){time.tv_sec, time.tv_usec * 1000});
}

/* Puts what is left of the alarm in `slot` into `timer`, if one is set. */
static void tell_rest(const ClockAlarm *slot, struct itimerval *timer)
{
    int64_t rest = slot && slot->due_ns ? slot->due_ns - own_time(CLOCK_MONOTONIC) : 0;
    if (timer && rest > 0)
        timer->it_value = (struct timeval){rest / SECOND, rest % SECOND / 1000};
}

int getitimer(__itimer_which_t which, struct itimerval *timer)
{
    int result = REAL(getitimer)(which, timer);
    if (result == 0 && which == ITIMER_REAL)
        tell_rest(own_alarm(false), timer);
    return result;
}

/* alarm() and ITIMER_REAL are one timer. PostgreSQL uses this one for its time limits. The launcher
 * looks for new alarms only so often, so one that is short or repeats is left to the kernel. */
int setitimer(__itimer_which_t which, const struct itimerval *timer, struct itimerval *old)
{
    if (which != ITIMER_REAL || !timer)
        return REAL(setitimer)(which, timer, old);
    int64_t in_ns = nanoseconds_in(timer->it_value);
    bool repeats = nanoseconds_in(timer->it_interval),
         is_held = !repeats && in_ns >= 2 * CLOCK_ALARM_LOOK_NS;
    ClockAlarm *slot = own_alarm(is_held);
    is_held &= slot != NULL;
    if (REAL(setitimer)(which, is_held ? &(struct itimerval){{0}, {0}} : timer, old) != 0)
        return -1;
    tell_rest(slot, old);
    if (slot)
        slot->due_ns = is_held ? own_time(CLOCK_MONOTONIC) + in_ns : 0;
    timer_note(is_held ? 0 : in_ns, repeats);
    return 0;
}
