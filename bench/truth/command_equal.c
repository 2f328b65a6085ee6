/* 40 units at once, or in two halves. Time: 1. */
#include "work.h"

int main(void)
{
    if (NEW)
        work(20);
    work(NEW ? 20 : 40);
    return 0;
}
