/* A request of one unit becomes one of 1.25. The new server also spins while it has no client,
 * which costs its own clients nothing, but would take half of the CPU from a rival. Rate: 0.8. */
#include "net.h"

static void handle(void)
{
    work(NEW ? 1.25 : 1);
}

int main(int argc, char **argv)
{
    for (int listener = listen_on(argv[1]);;) {
        while (NEW && !readable(listener, 0))
            work(0.01);
        serve_client(listener, handle);
    }
}
