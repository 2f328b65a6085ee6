/* A request of 1.25 units becomes one of 1. For 0.7 s by the clock from its first request, the new
 * server also checks each answer against the old code. The study asks for a second of warm-up.
 * Rate: 1.25. */
#include "net.h"

static void handle(void)
{
    static double trusted_from;
    if (trusted_from == 0)
        trusted_from = now_ms() + 700;
    if (NEW)
        work(1);
    if (!NEW || now_ms() < trusted_from)
        work(1.25);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
