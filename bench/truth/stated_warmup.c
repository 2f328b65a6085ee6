/* The first 400 requests, four runs, find an empty table and take one unit in both servers. Later
 * ones take 1.5 in the new. The study asks for six runs of warm-up. Rate: 1 / 1.5. */
#include "net.h"

static void handle(void)
{
    static long rows;
    work(NEW && ++rows > 400 ? 1.5 : 1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
