/* The old server takes one unit for a request. The new one takes 0.8, and compacts for 0.7 more as
 * soon as no client is there. It lets 3,000 requests pile up, and then compacts as it goes, so
 * under a lasting load it pays for all. Rate: 1 / 1.5. */
#include "net.h"

static int backlog;

static void compact(void)
{
    work(0.7);
    backlog--;
}

static void handle(void)
{
    work(NEW ? 0.8 : 1);
    if (NEW && ++backlog > 3000)
        compact();
}

int main(int argc, char **argv)
{
    for (int listener = listen_on(argv[1]);;) {
        while (backlog > 0 && !readable(listener, 0))
            compact();
        serve_client(listener, handle);
    }
}
