/* usage: busy MODE MILLISECONDS
 * Takes that long, in one of the ways that decide whether a program may be sliced. */
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double milliseconds;
static volatile sig_atomic_t continues;

static void count_continue(int number)
{
    continues++;
}

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void spin(clockid_t clock)
{
    for (double end = now(clock) + milliseconds; now(clock) < end;)
        for (volatile int i = 0; i < 10000; i++)
            continue;
}

static void *compute(void *unused)
{
    spin(CLOCK_THREAD_CPUTIME_ID);
    return unused;
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

/* As su does. */
static void pass_stops_on(void)
{
    pid_t child = fork();
    if (!child) {
        compute(NULL);
        return;
    }
    for (int status = 0; waitpid(child, &status, WUNTRACED) > 0 && WIFSTOPPED(status);) {
        raise(SIGSTOP);
        kill(child, SIGCONT);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const char *mode = argv[1];
    milliseconds = strtod(argv[2], NULL);
    pthread_t thread;
    if (strcmp(mode, "clock") == 0) {
        spin(CLOCK_MONOTONIC);
    } else if (strcmp(mode, "poll") == 0) {
        poll(NULL, 0, (int)milliseconds);
    } else if (strcmp(mode, "threads") == 0) {
        pthread_create(&thread, NULL, compute, NULL);
        compute(NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(mode, "pool") == 0) {
        for (int i = 0; i < (int)milliseconds; i++)
            pthread_create(&thread, NULL, rest, NULL);
        compute(NULL);
    } else if (strcmp(mode, "port") == 0) {
        struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons(9971),
                                      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
        if (bind(socket(AF_INET, SOCK_DGRAM, 0), (struct sockaddr *)&address, sizeof address) != 0)
            return 1;
        compute(NULL);
    } else if (strcmp(mode, "stops") == 0) {
        signal(SIGCONT, count_continue);
        compute(NULL);
        printf("%d\n", (int)continues);
    } else if (strcmp(mode, "alarm") == 0) {
        pthread_create(&thread, NULL, rest, NULL);
        signal(SIGALRM, count_continue);
        alarm(1);
        pause();
    } else if (strcmp(mode, "thread-alarm") == 0) {
        pthread_create(&thread, NULL, rest, NULL);
        signal(SIGALRM, count_continue);
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, NULL);
        alarm(1);
        pthread_join(thread, NULL);
    } else if (strcmp(mode, "wrapper") == 0) {
        pass_stops_on();
    } else if (strcmp(mode, "fork") == 0) {
        pid_t child = fork();
        compute(NULL);
        waitpid(child, NULL, 0);
    } else {
        compute(NULL);
    }
    return 0;
}
