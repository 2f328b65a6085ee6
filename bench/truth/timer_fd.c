/* The old server takes one unit for a request, and on a timerfd it tidies up for 20 ms of every
 * 100, by the wall clock and so whatever the load. The new one takes 1.4 units and has no timer.
 * Rate: (1 / 1.4) / 0.8 = 0.893. */
#include "net.h"

#include <stdint.h>
#include <sys/timerfd.h>

static void handle(void)
{
    work(NEW ? 1.4 : 1);
}

int main(int argc, char **argv)
{
    int listener = listen_on(argv[1]), timer = -1;
    if (!NEW) {
        struct timespec period = {0, 100000000};
        timer = timerfd_create(CLOCK_MONOTONIC, 0);
        require(timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0,
                "timer");
    }
    for (int peer = -1;;) {
        struct pollfd watched[] = {{peer < 0 ? listener : peer, POLLIN, 0}, {timer, POLLIN, 0}};
        uint64_t ticks;
        poll(watched, 2, -1);
        if (watched[1].revents && read(timer, &ticks, sizeof ticks) > 0)
            work_on(CLOCK_MONOTONIC, 20);
        if (watched[0].revents)
            peer = serve_event(listener, peer, handle);
    }
}
