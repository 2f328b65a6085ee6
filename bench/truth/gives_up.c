/* The new build takes 24 units in place of 30, but after its first four runs it fails in every
 * fifth. There is no ratio: it does not do the job. */
#include "work.h"

int main(int argc, char **argv)
{
    long run = count_run(argv[1]);
    work(NEW ? 24 : 30);
    return NEW && run % 5 == 0 ? 7 : 0;
}
