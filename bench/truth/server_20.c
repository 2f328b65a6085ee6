/* A request of 2.4 units becomes one of 2, for a client that waits for each reply. Rate: 1.2. */
#include "net.h"

static void handle(void)
{
    work(NEW ? 2 : 2.4);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
