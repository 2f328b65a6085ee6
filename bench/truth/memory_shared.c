/* The old build fills 80 MB. The new one fills 48 MB, which three workers read and so share with
 * it, and each of them fills 4 MB of its own. Peak memory: (48 + 3 * 4) / 80 = 0.75. */
#include "memory.h"

static const volatile char *table;

static void read_table(void)
{
    for (long at = 0; at < 48L << 20; at += 4096)
        (void)table[at];
    fill(4);
}

int main(void)
{
    table = fill(NEW ? 48 : 80);
    hold_with_workers(NEW ? 3 : 0, read_table);
    return 0;
}
