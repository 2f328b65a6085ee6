/* A request takes one unit. In the last 2 s of every 5, the new server is taking a snapshot, and a
 * request then takes four. Rate: (3 + 2 / 4) / 5 = 0.7. A slow run takes longer to drain, so the
 * mean over runs may be up to 0.712. */
#include "net.h"

static double started;

static void handle(void)
{
    bool copying = (long)(now_ms() - started) % 5000 >= 3000;
    work(NEW && copying ? 4 : 1);
}

int main(int argc, char **argv)
{
    started = now_ms();
    serve(argv[1], handle);
}
