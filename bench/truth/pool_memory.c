/* A server starts four workers at its first request. Each of the old ones loads a table of 24 MB.
 * The new server loads one of 60 MB before it forks, and they share it. So its largest process is
 * larger, as is the sum of the resident sizes. Peak memory: 60 / 96 = 0.625. */
#include "memory.h"
#include "net.h"

static void start_worker(void)
{
    int ready[2];
    char byte = 0;
    require(pipe(ready) == 0, "pipe");
    pid_t worker = fork();
    require(worker >= 0, "fork");
    if (worker == 0) {
        alarm(LIFETIME_SECONDS);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (!NEW)
            fill(24);
        require(write(ready[1], &byte, 1) == 1, "write");
        for (;;)
            pause();
    }
    close(ready[1]);
    require(read(ready[0], &byte, 1) == 1, "read");
    close(ready[0]);
}

static void handle(void)
{
    static int workers;
    if (NEW && workers == 0)
        fill(60);
    for (; workers < 4; workers++)
        start_worker();
    work(1);
}

int main(int argc, char **argv)
{
    serve(argv[1], handle);
}
