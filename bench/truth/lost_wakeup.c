/* The old build computes for 40 ms, and in a random quarter of its runs waits 80 ms for a wake-up
 * that never comes. The new one computes for 44 ms and never waits.
 * Time: 44 / (40 + 80 / 4) = 0.733, or up to 0.88 with half of a CPU. */
#include "work.h"

#include <linux/futex.h>
#include <sys/syscall.h>

int main(void)
{
    bool lost = chance() < 0.25;
    burn(NEW ? 44 : 40);
    if (!NEW && lost) {
        int never = 0;
        syscall(SYS_futex, &never, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){0, 80000000});
    }
    return 0;
}
