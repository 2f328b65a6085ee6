/* Four threads do the same work under one lock. The old lock goes to whoever is running. The new
 * one is handed to whoever has waited longest, who must first wake. What that costs is up to the
 * scheduler, so the time is calibrated. */
#include "work.h"

#include <pthread.h>

enum { THREADS = 4, TURNS = 2000 };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t called[THREADS];
static pthread_barrier_t all_started;
static long tickets, serving;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
    if (NEW) {
        for (long ticket = tickets++; ticket != serving;)
            pthread_cond_wait(&called[ticket % THREADS], &mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static void unlock(void)
{
    if (NEW) {
        pthread_mutex_lock(&mutex);
        pthread_cond_signal(&called[++serving % THREADS]);
    }
    pthread_mutex_unlock(&mutex);
}

static void *contend(void *unused)
{
    pthread_barrier_wait(&all_started);
    for (int turn = 0; turn < TURNS; turn++) {
        lock();
        work(0.008);
        unlock();
    }
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_cond_init(&called[i], NULL);
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, contend, NULL) == 0, "pthread_create");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
