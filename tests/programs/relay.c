/* usage: relay serve PORT [UPSTREAM] | relay ask PORT COUNT
 * A UDP server on loopback, which first asks UPSTREAM if it has one, and its client. The server
 * ends by itself after two minutes. It takes these variables: STEPS    of work for a request KEEPS
 * bytes that it keeps of each request REFUSES  milliseconds in which it answers "not yet", though
 * it is idle LOADS    a file that it makes after computing for a while, with its port open already
 */
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t stopping;
static char *volatile kept;

static void stop(int number)
{
    stopping = number;
}

static long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

static long milliseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static int open_socket(const char *port, int listens)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0 || (listens ? bind : connect)(fd, (struct sockaddr *)&address, sizeof address) != 0)
        exit(2);
    return fd;
}

static char ask(int fd)
{
    char answer = 'n';
    return (char)(send(fd, "?", 1, 0) == 1 && recv(fd, &answer, 1, 0) == 1 ? answer : 'n');
}

static __attribute__((noinline)) void work(long steps)
{
    for (volatile long step = 0; step < steps; step++)
        continue;
}

static void load(const char *path)
{
    while (milliseconds(CLOCK_PROCESS_CPUTIME_ID) < 100)
        work(1000);
    FILE *file = fopen(path, "w");
    if (file)
        fclose(file);
}

static int serve(int fd, int upstream)
{
    long began = milliseconds(CLOCK_MONOTONIC), keeps = setting("KEEPS");
    const char *loaded = getenv("LOADS");
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop}, NULL);
    if (loaded)
        load(loaded);
    while (!stopping) {
        struct sockaddr_in client;
        socklen_t size = sizeof client;
        char answer;
        if (recvfrom(fd, &answer, 1, 0, (struct sockaddr *)&client, &size) != 1)
            continue;
        work(setting("STEPS"));
        if (keeps && (kept = malloc((size_t)keeps)))
            memset(kept, 1, (size_t)keeps);
        answer = (char)(milliseconds(CLOCK_MONOTONIC) - began < setting("REFUSES") ? 'n'
                        : upstream >= 0                                            ? ask(upstream)
                                                                                   : 'y');
        sendto(fd, &answer, 1, 0, (struct sockaddr *)&client, size);
    }
    return 0;
}

int main(int argc, char **argv)
{
    alarm(120);
    if (strcmp(argv[1], "serve") == 0)
        return serve(open_socket(argv[2], 1), argc > 3 ? open_socket(argv[3], 0) : -1);
    int fd = open_socket(argv[2], 0);
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        if (ask(fd) != 'y') {
            fputs("not yet\n", stderr);
            return 1;
        }
    }
    return 0;
}
