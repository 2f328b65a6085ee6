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

/* alarm() and ITIMER_REAL are one timer, so setting this one cancels the alarm. */
int setitimer(__itimer_which_t which, const struct itimerval *timer, struct itimerval *old)
{
    ClockAlarm *slot = which == ITIMER_REAL ? own_alarm(false) : NULL;
    if (slot)
        slot->due_ns = 0;
    if (which == ITIMER_REAL && timer)
        timer_note(timer->it_value.tv_sec * SECOND + timer->it_value.tv_usec * 1000,
                   timer->it_interval.tv_sec || timer->it_interval.tv_usec);
    return REAL(setitimer)(which, timer, old);
}
