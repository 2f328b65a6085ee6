/* A cache-hungry program: the match search of a compressor, over about 5 MB of tables. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 1 << 20, BUCKETS = 1 << 15, PROBES = 12, LONGEST = 32 };

static unsigned char text[SIZE + LONGEST];
static uint32_t newest[BUCKETS], earlier[SIZE];

static uint32_t bucket_of(uint32_t position)
{
    uint32_t word = 0;
    memcpy(&word, text + position, sizeof word);
    return word * 2654435761U >> 17;
}

static uint32_t match_length(uint32_t a, uint32_t b)
{
    uint32_t length = 0;
    while (length < LONGEST && text[a + length] == text[b + length])
        length++;
    return length;
}

int main(void)
{
    uint32_t state = 1, total = 0;
    for (uint32_t i = 0; i < SIZE; i++) {
        state = state * 1664525 + 1013904223;
        text[i] = (unsigned char)('a' + (state >> 24) % 12);
    }
    for (uint32_t i = 1; i < SIZE; i++) {
        uint32_t candidate = earlier[i] = newest[bucket_of(i)];
        newest[bucket_of(i)] = i;
        for (int probe = 0; probe < PROBES && candidate; probe++, candidate = earlier[candidate])
            total += match_length(candidate, i);
    }
    printf("%u\n", total);
    return 0;
}
