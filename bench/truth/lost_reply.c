/* A child does the work, 30 units or in the new build 20, and tells its parent. In every fifth run
 * the new one forgets to, and the parent sleeps through its patience of 2 s, which the study cuts
 * off after one. Time: (20 + 2000 / 5) / 30 = 14, and over 5 with half of a CPU. */
#include "work.h"

#include <poll.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    bool forgets = count_run(argv[1]) % 5 == 0 && NEW;
    int done[2];
    require(pipe(done) == 0, "pipe");
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
        work(NEW ? 20 : 30);
        _exit(!forgets && write(done[1], "", 1) != 1);
    }
    poll(&(struct pollfd){.fd = done[0], .events = POLLIN}, 1, 2000);
    return wait(NULL) != child;
}
