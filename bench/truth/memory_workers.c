/* The old build fills 64 MB. In the new one, four processes hold 40 MB each at once.
 * Peak memory: 160 / 64 = 2.5. */
#include "memory.h"

static void own_table(void)
{
    fill(40);
}

int main(void)
{
    if (NEW)
        hold_with_workers(4, own_table);
    else {
        fill(64);
        hold_with_workers(0, NULL);
    }
    return 0;
}
