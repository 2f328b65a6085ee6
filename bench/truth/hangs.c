/* The new build takes 20 units in place of 30, but every third run spins for 5 s, which the study
 * cuts off after one. Time: at least 1000 / 3 / 30, over 10, and over 5 with half of a CPU. */
#include "work.h"

int main(int argc, char **argv)
{
    long run = count_run(argv[1]);
    work(NEW ? 20 : 30);
    if (NEW && run % 3 == 0)
        burn(5000);
    return 0;
}
