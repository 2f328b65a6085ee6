/* The old server takes one unit for a request. The new one takes 1.5 at first, and less as its
 * cache fills, down to 0.5 from the 3,500th request on, after some 3.5 s of load. Rate: 2. */
#include "net.h"

static void handle(void)
{
    static double cached;
    if (cached < 3500)
        cached++;
    work(NEW ? 1.5 - cached / 3500 : 1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
