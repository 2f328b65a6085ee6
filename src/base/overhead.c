#include "base/overhead.h"

static double total;

/* The clock less the total so far, so that an outer scope replaces what inner ones added. */
Overhead overhead_begin(void)
{
    return seconds_now() - total;
}

void overhead_end(const Overhead *began)
{
    total = seconds_now() - *began;
}

double overhead_seconds(void)
{
    return total;
}
