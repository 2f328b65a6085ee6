/* A request of one unit becomes one of 1.5, so the rate is 1 / 1.5. But the client makes 30, and
 * rounds its time up to a tenth of a second, so it prints 300 for both. */
#include "net.h"

static void handle(void)
{
    work(NEW ? 1.5 : 1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
