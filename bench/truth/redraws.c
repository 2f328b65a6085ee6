/* 100 steps of 0.6 units become 100 of 0.54. The new build also has a progress display, which it
 * draws anew for 3 units when it is continued after a stop, as after Ctrl-Z. Nothing stops a plain
 * run. Time: 0.9. */
#include "work.h"

#include <signal.h>

static volatile sig_atomic_t continued;

static void note_continued(int number)
{
    continued = 1;
}

int main(void)
{
    if (NEW)
        signal(SIGCONT, note_continued);
    for (int step = 0; step < 100; step++) {
        if (continued) {
            continued = 0;
            work(3);
        }
        work(NEW ? 0.54 : 0.6);
    }
    return 0;
}
