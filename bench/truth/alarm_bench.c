/* Counts blocks for a tenth of a second. The old build watches the clock. The new one has the
 * kernel send it SIGALRM, and a block takes 0.08 units in place of 0.1. Rate: 1.25. */
#include "work.h"

#include <signal.h>
#include <sys/time.h>

enum { LENGTH_MS = 100 };
static volatile sig_atomic_t rung;

static void ring(int number)
{
    rung = 1;
}

int main(void)
{
    long blocks = 0;
    double end = now_ms() + LENGTH_MS;
    if (NEW) {
        signal(SIGALRM, ring);
        struct itimerval timer = {.it_value.tv_usec = LENGTH_MS * 1000L};
        require(setitimer(ITIMER_REAL, &timer, NULL) == 0, "setitimer");
    }
    for (; NEW ? !rung : now_ms() < end; blocks++)
        work(NEW ? 0.08 : 0.1);
    printf("rate %.3f\n", (double)blocks * 1e3 / LENGTH_MS);
    return 0;
}
