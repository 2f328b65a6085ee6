/* An update takes 30 units. The new build also compacts in every eighth, for 120 more.
 * Time: (30 + 120 / 8) / 30 = 1.5. */
#include "work.h"

int main(int argc, char **argv)
{
    long run = count_run(argv[1]);
    work(30);
    if (NEW && run % 8 == 0)
        work(120);
    return 0;
}
