/* Reads at random from a constant table that nearly fills the second cache, so its speed depends on
 * the physical pages of its file. Compile it with -DBYTES=N. */
#include <stdio.h>

#ifndef BYTES
#define BYTES (768 << 10)
#endif

enum { LINE = 64 / sizeof(unsigned), LINES = BYTES / 64, READS = 1500000 };
static const unsigned table[LINES * LINE] = {1};

int main(void)
{
    unsigned state = 0;
    for (int i = 0; i < READS; i++)
        state = state * 1664525 + 1013904223 +
                ((const volatile unsigned *)table)[(size_t)((state >> 8) % LINES) * LINE];
    printf("%u\n", state);
    return 0;
}
