/* Takes all its memory from an arena that it maps itself. The malloc that the new variant preloads
 * is loaded, and hidden by nothing, but never called. There is no ratio for that allocator. */
#include "work.h"

#include <sys/mman.h>

enum { NODES = 3000, NODE_BYTES = 64 };

int main(void)
{
    volatile char *arena = mmap(NULL, (size_t)NODES * NODE_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(arena != MAP_FAILED, "mmap");
    for (size_t node = 0; node < NODES; node++) {
        arena[node * NODE_BYTES] = 1;
        work(0.01);
    }
    return 0;
}
