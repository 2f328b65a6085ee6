/* Two threads take 400 jobs from one queue, and a job of 0.5 units becomes one of 0.4. Both are
 * busy to the end, however the CPUs are shared. Time: 0.8. */
#include "work.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int taken;

static void *take_jobs(void *unused)
{
    while (taken++ < 400)
        work(NEW ? 0.4 : 0.5);
    return unused;
}

int main(void)
{
    pthread_t other;
    require(pthread_create(&other, NULL, take_jobs, NULL) == 0, "pthread_create");
    take_jobs(NULL);
    return pthread_join(other, NULL);
}
