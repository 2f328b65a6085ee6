/* The new build dies after a quarter of its lines, and the pipe's last command exits with 0. There
 * is no ratio: it does not do the job. */
#include "work.h"

#include <signal.h>
#include <sys/resource.h>

int main(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int line = 0; line < 40; line++) {
        if (NEW && line == 10)
            raise(SIGSEGV);
        work(1);
        printf("%d\n", line);
    }
    return 0;
}
