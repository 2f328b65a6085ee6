/* Three benchmarks of 30 units, which become 30, 30.9 and 24. Times: 1, 1.03 and 0.8. */
#include "work.h"

int main(void)
{
    benchmark_work("parse", 30);
    benchmark_work("plan", NEW ? 30.9 : 30);
    benchmark_work("emit", NEW ? 24 : 30);
    return 0;
}
