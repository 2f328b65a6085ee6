/* A request takes one unit, at once or in two halves. Rate: 1. */
#include "net.h"

static void handle(void)
{
    if (NEW)
        work(0.5);
    work(NEW ? 0.5 : 1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
