/* A request takes one unit, under the table's lock. In the new server a thread sleeps for 80 ms,
 * and then holds that lock for 20 by the wall clock. Rate: 0.8. Under load either thread may wake
 * late, which moves that by some points either way. */
#include "net.h"

#include <pthread.h>

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;

/* Whoever waits for the table holds the queue, and so cannot be overtaken. */
static void lock_table(void)
{
    pthread_mutex_lock(&queue);
    pthread_mutex_lock(&table);
    pthread_mutex_unlock(&queue);
}

static void *sweep(void *unused)
{
    for (;;) {
        usleep(80000);
        lock_table();
        work_on(CLOCK_MONOTONIC, 20);
        pthread_mutex_unlock(&table);
    }
    return unused;
}

static void handle(void)
{
    lock_table();
    work(1);
    pthread_mutex_unlock(&table);
}

int main(int argc, char **argv)
{
    pthread_t sweeper;
    if (NEW)
        require(pthread_create(&sweeper, NULL, sweep, NULL) == 0, "pthread_create");
    serve(argv[1], handle);
}
