/* Jumps through eight short blocks of code, 64 bytes apart, as an interpreter does through its
 * handlers. In the old build each lies across the end of a cache line, and takes two fetches. In
 * the new one each begins a line. The instructions are the same, and what the alignment gains is up
 * to the processor, so the time is calibrated. */
#include "work.h"

#ifdef __x86_64__
#define BLOCK ".nops 14\n jmp 2f\n .skip 48\n 2:\n"
#define REPEAT "dec %0\n jnz 1b"
#define JUMP "jmp"
#else /* AArch64 */
#define BLOCK "nop\n nop\n nop\n b 2f\n .skip 48\n 2:\n"
#define REPEAT "subs %0, %0, 1\n b.ne 1b"
#define JUMP "b"
#endif

int main(void)
{
    long turns = 30000000;
    __asm__ volatile(JUMP " 1f\n .balign 64\n .skip %c1\n 1:\n .rept 8\n" BLOCK ".endr\n" REPEAT
                     : "+r"(turns)
                     : "i"(NEW ? 64 : 56)
                     : "cc");
    return 0;
}
