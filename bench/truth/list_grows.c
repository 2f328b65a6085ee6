/* Each request adds an entry to a list in the server's memory, and walks that list. For any length
 * of the list the new server takes 1.5 times as long, so the rate from an equal state is 1 / 1.5.
 * Under a client that runs for a fixed time its list stays shorter, and it seems to tend to the
 * square root of that, 0.82. */
#include "net.h"

static void handle(void)
{
    static double entries;
    work((NEW ? 1.5 : 1) * (0.5 + ++entries / 1000));
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
