/* Two benchmarks go by one name. The long one gains a tenth, and the short one takes three times as
 * long, so that their mean falls by 3%. Times: 0.9 and 3. */
#include "work.h"

int main(void)
{
    benchmark_work("insert", NEW ? 54 : 60);
    benchmark_work("insert", NEW ? 6 : 2);
    return 0;
}
