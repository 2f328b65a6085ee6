/* A request of 1.25 units becomes one of 1, thanks to a cache. The new server gives that back when
 * a timer, which each request sets anew, finds it idle for 120 ms, and takes 60 units to fill it
 * again. Under one client after another it is never idle for so long. Rate: 1.25. */
#include "net.h"

#include <stdint.h>
#include <sys/timerfd.h>

static int idle_timer;

static void handle(void)
{
    uint64_t expiries;
    if (NEW && read(idle_timer, &expiries, sizeof expiries) > 0)
        work(60);
    work(NEW ? 1 : 1.25);
    timerfd_settime(idle_timer, 0, &(struct itimerspec){.it_value.tv_nsec = 120000000}, NULL);
}

int main(int argc, char **argv)
{
    idle_timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    require(idle_timer >= 0, "timerfd_create");
    serve(argv[1], handle);
}
