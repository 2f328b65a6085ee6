/* Calls one small function often, and another never. */
#include <stdio.h>

static __attribute__((noinline)) int often(int number)
{
    return number % 7;
}

static __attribute__((noinline)) void never(int sum)
{
    printf("%d\n", sum);
}

int main(int argc, char **argv)
{
    volatile int sum = 0;
    for (int i = 0; i < 100000; i++) {
        sum += often(i + argc);
        if (sum == 123456789)
            never(sum);
    }
    return 0;
}
