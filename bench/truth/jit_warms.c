/* Requests go round 20 routes. The old server interprets each for 2 units, and after every 100
 * requests stops for 10 to compile one more, which then takes 0.8. It is done after 2,000 requests,
 * some 3 s. The new one compiles ahead, less well, and always takes 1. Rate: 0.8, not the 2 that it
 * starts with. */
#include "net.h"

enum { ROUTES = 20 };

static void handle(void)
{
    static long requests, compiled;
    if (NEW) {
        work(1);
        return;
    }
    if (++requests % 100 == 0 && compiled < ROUTES) {
        work(10);
        compiled++;
    }
    work(requests % ROUTES < compiled ? 0.8 : 2);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
