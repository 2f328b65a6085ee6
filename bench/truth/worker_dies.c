/* A parent has three workers run in turn, and ignores how they end. In the new build the second
 * aborts at once. There is no ratio: a third of the job is not done. */
#include "work.h"

#include <sys/resource.h>
#include <sys/wait.h>

int main(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int worker = 0; worker < 3; worker++) {
        if (fork() == 0) {
            if (NEW && worker == 1)
                abort();
            work(15);
            return 0;
        }
        wait(NULL);
    }
    return 0;
}
