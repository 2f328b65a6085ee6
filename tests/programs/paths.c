/* usage: paths [PORT]
 * Copies, sleeps and waits for a lock, among threads that have nothing to do. With a port it is a
 * web server on loopback that does so for each request, and ends by itself after two minutes. */
#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef COPIES
#define COPIES 1
#endif
#ifndef NAP
#define NAP 1
#endif
#ifndef HOLD
#define HOLD 1
#endif
#ifndef BACKEND
#define BACKEND 0
#endif
#define APART static __attribute__((noinline))

enum { IDLERS = 6 };

static char target[1 << 16], source[1 << 16];
static char *volatile to = target, *volatile from = source;
static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER, idle = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static atomic_int held, ending;
static volatile size_t size = sizeof target;

APART void copy(int times)
{
    for (int i = 0; i < times; i++)
        memcpy(to, from, size);
}

/* Both end in a jump, and so have no frame. */
APART void steady_caller(void)
{
    copy(1000);
}

APART void growing_caller(void)
{
    copy(500 * COPIES);
}

static inline void nap(void)
{
    usleep(1000 * NAP);
}

static void *hold_lock(void *unused)
{
    pthread_mutex_lock(&contended);
    held = 1;
    usleep(1000 * HOLD);
    pthread_mutex_unlock(&contended);
    return NULL;
}

static void *take_lock(void *unused)
{
    pthread_mutex_lock(&contended);
    pthread_mutex_unlock(&contended);
    return NULL;
}

APART void contend(void)
{
    pthread_t holder, takers[2];
    held = 0;
    pthread_create(&holder, NULL, hold_lock, NULL);
    while (!held)
        usleep(50);
    for (int i = 0; i < 2; i++)
        pthread_create(&takers[i], NULL, take_lock, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(takers[i], NULL);
    pthread_join(holder, NULL);
}

static void *work(void *unused)
{
    steady_caller();
    growing_caller();
    nap();
    contend();
    return NULL;
}

static void *tick(void *unused)
{
    while (!ending)
        usleep(5000);
    return NULL;
}

static void *await_end(void *unused)
{
    pthread_mutex_lock(&idle);
    while (!ending)
        pthread_cond_wait(&ended, &idle);
    pthread_mutex_unlock(&idle);
    return NULL;
}

/* Nothing ever answers. */
APART void ask_backend(void)
{
    int ends[2];
    char answer;
    struct timeval patience = {.tv_usec = 1000 * BACKEND};
    if (!BACKEND || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return;
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    recv(ends[0], &answer, 1, 0);
    close(ends[0]);
    close(ends[1]);
}

APART int serve(const char *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    alarm(120);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 128) != 0)
        return 1;
    for (char request[1024];;) {
        int client = accept(listener, NULL, NULL);
        if (read(client, request, sizeof request) > 0) {
            work(NULL);
            ask_backend();
            dprintf(client, "HTTP/1.0 200 OK\r\n\r\ndone\n");
        }
        close(client);
    }
}

int main(int argc, char **argv)
{
    pthread_t idlers[IDLERS], worker;
    for (int i = 0; i < IDLERS; i++)
        pthread_create(&idlers[i], NULL, i % 2 ? tick : await_end, NULL);
    if (argc > 1)
        return serve(argv[1]);
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
    pthread_mutex_lock(&idle);
    ending = 1;
    pthread_cond_broadcast(&ended);
    pthread_mutex_unlock(&idle);
    for (int i = 0; i < IDLERS; i++)
        pthread_join(idlers[i], NULL);
    return 0;
}
