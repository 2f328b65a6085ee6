/* Appends a hash of the physical pages that hold its table to the file that it is given. It needs
 * root, since others are shown zeros. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum { PAGES = 32, PAGE = 4096 };
static const char table[PAGES * PAGE] = {1};

int main(int argc, char **argv)
{
    int map = open("/proc/self/pagemap", O_RDONLY);
    uint64_t hash = 0, entry = 0;
    for (int i = 0; i < PAGES; i++) {
        const volatile char *place = &table[i * PAGE];
        (void)*place;
        if (pread(map, &entry, 8, (off_t)((uintptr_t)place / (uintptr_t)getpagesize() * 8)) != 8)
            return 1;
        hash = hash * 1000003 + (entry & ((1ULL << 55) - 1));
    }
    FILE *log = fopen(argv[argc - 1], "a");
    return !log || fprintf(log, "%llu\n", (unsigned long long)hash) < 0;
}
