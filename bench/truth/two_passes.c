/* A control: a driver runs two passes, each in a process of its own, one after the other. The first
 * takes 30 units, and the second's 30 become 36. Time: 66 / 60 = 1.1. */
#include "work.h"

#include <sys/wait.h>

static void run_pass(double units)
{
    pid_t pass = fork();
    require(pass >= 0, "fork");
    if (pass == 0) {
        work(units);
        _exit(0);
    }
    require(wait(NULL) == pass, "wait");
}

int main(void)
{
    run_pass(30);
    run_pass(NEW ? 36 : 30);
    return 0;
}
