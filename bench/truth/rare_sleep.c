/* Both builds compute for 30 ms. After its first five runs, the new one also sleeps for 60 ms in
 * every third. Time: (30 + 60 / 3) / 30 = 1.67, or down to 1.33 with half of a CPU. */
#include "work.h"

int main(int argc, char **argv)
{
    long run = count_run(argv[1]);
    burn(30);
    if (NEW && run > 5 && run % 3 == 0)
        usleep(60000);
    return 0;
}
