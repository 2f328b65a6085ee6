/* A request of one unit becomes one of three, so the rate is 1 / 3. But the client is given the
 * port of an old copy that was left running, and neither variant gets a request. */
#include "net.h"

static void handle(void)
{
    work(NEW ? 3 : 1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
