/* Inserts for 50 ms into a table that outlasts the run. An insert costs more as the table grows,
 * and twice as much in the new build, whose table therefore stays smaller. Rate from an equal
 * table: 0.5, or up to 0.515 for the growth within a run. */
#include "work.h"

int main(int argc, char **argv)
{
    long before = load_count(argv[1]), rows = before;
    double start = now_ms();
    for (; now_ms() - start < 50; rows++)
        work((NEW ? 0.1 : 0.05) * (1 + (double)rows / 10000));
    printf("rate %.3f\n", (double)(rows - before) * 1e3 / (now_ms() - start));
    store_count(argv[1], rows);
    return 0;
}
