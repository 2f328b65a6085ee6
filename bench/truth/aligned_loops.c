/* Eight short loops, each in a function of its own. In the old build every one lies across the end
 * of a cache line, and in the new one it begins a line. The instructions are the same, and what the
 * alignment gains is up to the processor, so the time is calibrated. */
#include "work.h"

#ifdef __x86_64__
#define SPIN ".nops %c1\n1: add $1, %%rax\nadd $1, %%rdx\nsub $1, %0\njnz 1b"
#define CHANGED "rax", "rdx", "cc"
#else
#error "The loop is written for x86-64."
#endif

#define LOOP(name)                                                           \
    __attribute__((noinline, aligned(64))) static void name(long turns)      \
    {                                                                        \
        __asm__ volatile(SPIN : "+r"(turns) : "i"(NEW ? 64 : 58) : CHANGED); \
    }

LOOP(first)
LOOP(second)

int main(void)
{
    for (int i = 0; i < 100; i++) {
        first(500000);
        second(500000);
    }
    return 0;
}
