/* The clock library is preloaded into services, and into a sliced run that prints its own numbers.
 * It hides the time for which the run was stopped: from the clocks, from deadlines that were read
 * off them, and from sleeps and alarms. All of it keeps to the rules in helper/preload/real.h.
 *
 * This file gives the page of memory in which the launcher says how much time to hide. */
#pragma once

#include "helper/preload/kernel.h"
#include "helper/protocol.h"

#pragma GCC visibility push(hidden)

/* These two are for clock_page alone, which is inline because every reading calls it. */
extern ClockPage *_Atomic chosen_page;
ClockPage *choose_page(void);

/* False in a process that could not attach the launcher's page. Its own page hides no time. */
bool clock_page_is_shared(void);

#pragma GCC visibility pop

static inline ClockPage *clock_page(void)
{
    ClockPage *page = chosen_page;
    return page ? page : choose_page();
}

/* How long the run has been stopped so far. While the launcher is stopping it, this waits. */
static inline int64_t hidden_now(void)
{
    int64_t hidden = 0;
    while ((hidden = clock_page()->hidden_ns) == CLOCK_HELD)
        kernel_call(SYS_sched_yield, 0, 0, 0);
    return hidden;
}
