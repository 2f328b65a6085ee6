/* The old server takes one unit for a request. The new one takes half, and leaves one more for when
 * it has been idle for 20 ms, owes 2,000, or is shut down. CPU time for each request: 1.5. */
#include "net.h"

static volatile sig_atomic_t stopping;
static int owed;

static void stop(int number)
{
    stopping = number;
}

static void handle(void)
{
    work(NEW ? 0.5 : 1);
    if (NEW && owed < 2000)
        owed++;
    else if (NEW)
        work(1);
}

int main(int argc, char **argv)
{
    signal(SIGTERM, stop);
    for (int listener = listen_on(argv[1]); !stopping;) {
        if (readable(listener, 20))
            serve_client(listener, handle);
        else
            for (; owed > 0 && !readable(listener, 0); owed--)
                work(1);
    }
    work(owed);
    return 0;
}
