/* Waits in each way that has a time limit, beside a thread that computes. It fails if its own clock
 * says that a wait ended early. Otherwise it prints how much time that clock has left out. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

enum { WAIT_MS = 40 };

static volatile sig_atomic_t rung;

static void ring(int number)
{
    rung = 1;
}

static void *compute(void *unused)
{
    for (volatile unsigned i = 0;; i++)
        continue;
    return unused;
}

static double now(void)
{
    struct timeval time;
    gettimeofday(&time, NULL);
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static struct timespec deadline(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    long nanoseconds = time.tv_nsec + WAIT_MS * 1000000L;
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void on_condition(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec until = deadline(CLOCK_REALTIME);
    pthread_mutex_lock(&mutex);
    while (pthread_cond_timedwait(&condition, &mutex, &until) != ETIMEDOUT)
        continue;
}

static void on_semaphore(void)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    struct timespec until = deadline(CLOCK_REALTIME);
    sem_timedwait(&semaphore, &until);
}

static void until_a_time(void)
{
    struct timespec until = deadline(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void for_a_time(void)
{
    usleep(WAIT_MS * 1000);
}

static void for_the_alarm(void)
{
    while (!rung)
        usleep(1000);
}

static void check(const char *name, void (*wait)(void), double since, double milliseconds)
{
    wait();
    if (now() - since < milliseconds - 1) {
        fprintf(stderr, "%s ended after %.1f ms\n", name, now() - since);
        exit(1);
    }
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, compute, NULL);
    clock_t ticks = times(&(struct tms){0});
    double began = now();
    signal(SIGALRM, ring);
    alarm(1);
    check("a condition", on_condition, now(), WAIT_MS);
    check("a semaphore", on_semaphore, now(), WAIT_MS);
    check("a deadline", until_a_time, now(), WAIT_MS);
    check("a sleep", for_a_time, now(), WAIT_MS);
    check("an alarm", for_the_alarm, began, 1000);
    double real = 1e3 * (double)(times(&(struct tms){0}) - ticks) / (double)sysconf(_SC_CLK_TCK);
    printf("cost 100\nhidden %.0f\n", real - (now() - began));
    return 0;
}
