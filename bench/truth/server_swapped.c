/* A control: a request has two steps, of 0.4 and 0.8 units, which the new server takes in the other
 * order. Rate: 1. */
#include "net.h"

static void handle(void)
{
    work(NEW ? 0.8 : 0.4);
    work(NEW ? 0.4 : 0.8);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
