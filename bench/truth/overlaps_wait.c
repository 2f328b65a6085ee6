/* Needs an answer that comes 80 ms after it is asked for. The old build waits, and then computes
 * for 20 ms. The new one computes for 25 ms while it waits, so it uses more CPU time and ends
 * sooner. Time: 80 / 100 = 0.8, or down to 80 / 120 with half of a CPU. */
#include "work.h"

#include <stdint.h>
#include <sys/timerfd.h>

int main(void)
{
    uint64_t expiries;
    struct itimerspec delay = {.it_value.tv_nsec = 80000000};
    int answer = timerfd_create(CLOCK_MONOTONIC, 0);
    require(answer >= 0 && timerfd_settime(answer, 0, &delay, NULL) == 0, "timerfd");
    if (NEW)
        burn(25);
    require(read(answer, &expiries, sizeof expiries) > 0, "read");
    if (!NEW)
        burn(20);
    return 0;
}
