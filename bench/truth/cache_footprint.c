/* Follows a chain of reads through a table of 24 MB, which the new build packs into 3 MB. Alone,
 * the small table stays in the last cache; in slices, the large one evicts it. The sizes of the
 * caches decide, so the time is calibrated. */
#include "memory.h"

int main(void)
{
    size_t megabytes = NEW ? 3 : 24, lines = (megabytes << 20) / 64;
    const volatile char *table = fill(megabytes);
    unsigned state = 0;
    for (int i = 0; i < 1000000; i++)
        state = state * 1664525 + 1013904222 + table[(state * lines >> 32) * 64];
    return 0;
}
