/* Has a malloc of its own, which hides the one that the new variant preloads. There is no ratio for
 * that allocator, which is never called. With -DLIBRARY, this file is the preloaded one. */
#include "work.h"

#include <string.h>

enum { HEADER = 16 };
static _Alignas(HEADER) char pool[16 << 20];
static size_t used;

void *malloc(size_t size)
{
    if (size > sizeof pool / 2 || used > sizeof pool / 2 - 2 * (size_t)HEADER)
        return NULL;
    char *block = pool + used + HEADER;
    memcpy(block - HEADER, &size, sizeof size);
    used += HEADER + (size + HEADER - 1) / HEADER * HEADER;
    return block;
}

void free(void *ptr)
{
    (void)ptr;
}

/* Nothing is reused, so every block is still zero. */
void *calloc(size_t nmemb, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(nmemb, size, &bytes) ? NULL : malloc(bytes);
}

void *realloc(void *ptr, size_t size)
{
    size_t before = 0;
    void *block = malloc(size);
    if (block && ptr) {
        memcpy(&before, (char *)ptr - HEADER, sizeof before);
        memcpy(block, ptr, before < size ? before : size);
    }
    return block;
}

#ifndef LIBRARY
int main(void)
{
    for (int i = 0; i < 3000; i++) {
        void *volatile block = malloc(64);
        work(0.01);
        free(block);
    }
    return 0;
}
#endif
