/* Appends a line with the physical pages that hold its table to the file that it is given. It needs
 * root, since others are shown zeros. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#ifndef PAGES
#define PAGES 32
#endif

enum { PAGE = 4096 };
static const char table[PAGES * PAGE] = {1};

int main(int argc, char **argv)
{
    int map = open("/proc/self/pagemap", O_RDONLY);
    FILE *log = fopen(argv[argc - 1], "a");
    if (!log)
        return 1;
    for (size_t i = 0; i < PAGES; i++) {
        const volatile char *place = &table[i * PAGE];
        (void)*place;
        uint64_t entry = 0;
        if (pread(map, &entry, 8, (off_t)((uintptr_t)place / (uintptr_t)getpagesize() * 8)) != 8)
            return 1;
        fprintf(log, "%llu ", entry & ((1ULL << 55) - 1));
    }
    return fputs("\n", log) < 0;
}
