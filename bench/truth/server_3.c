/* A request of one unit becomes one of 1.03. Rate: 1 / 1.03. */
#include "net.h"

static void handle(void)
{
    work(NEW ? 1.03 : 1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
