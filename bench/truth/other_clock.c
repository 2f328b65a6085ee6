/* Of 21 benchmarks, 20 are the same in both builds. The last reads a clock that no library can
 * stop, and its 40 units become 80. Time: 2. */
#include "work.h"

#include <sys/syscall.h>

static double ticks(void)
{
#ifdef __x86_64__
    return (double)__builtin_ia32_rdtsc();
#else
    struct timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
#endif
}

int main(void)
{
    for (char name[] = "plain_a"; name[6] < 'a' + 20; name[6]++)
        benchmark_work(name, 2);
    double start = ticks();
    work(NEW ? 80 : 40);
    printf("ticks: %.0f ns\n", ticks() - start);
    return 0;
}
