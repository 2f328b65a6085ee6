/* The old build takes 80 units. The new one keeps a cache, which makes it 84, but every sixth run
 * finds its result there and takes 12. So most runs are slower, and the odd ones out are the gain.
 * Time: (5 * 84 + 12) / 6 / 80 = 0.9. */
#include "work.h"

int main(int argc, char **argv)
{
    bool hit = count_run(argv[1]) % 6 == 0;
    work(!NEW ? 80 : hit ? 12 : 84);
    return 0;
}
