/* usage: pair serve|ask PORT MILLISECONDS [MODE]
 * A server on loopback that takes that long over a request, and a client that asks for that long
 * and prints the mean time of a request. The server gives each connection to a new process in a
 * session of its own, and ends by itself after two minutes. It computes, unless its mode is `sleep`
 * or `fsync`. In the mode `stops` it prints how often each such process was continued. The client's
 * mode `ticks` reads a clock that buildoff cannot stop. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static const char *mode;
static volatile sig_atomic_t continues;

static void count_continue(int number)
{
    continues++;
}

static double now(clockid_t clock)
{
    if (strcmp(mode, "ticks") == 0)
        return 1e3 * (double)times(&(struct tms){0}) / (double)sysconf(_SC_CLK_TCK);
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* For fsync, the amount is a number of flushes, each large enough to keep a fast disk busy. */
static void work(double amount, int file)
{
    if (strcmp(mode, "sleep") == 0) {
        usleep((useconds_t)(1000 * amount));
    } else if (strcmp(mode, "fsync") == 0) {
        static char block[1 << 20];
        for (int i = 0; i < amount; i++)
            if (pwrite(file, block, sizeof block, 0) < 0 || fsync(file) != 0)
                _exit(1);
    } else {
        for (double end = now(CLOCK_THREAD_CPUTIME_ID) + amount;
             now(CLOCK_THREAD_CPUTIME_ID) < end;)
            continue;
    }
}

static _Noreturn void answer(int client, double amount, int file)
{
    setsid();
    signal(SIGCONT, count_continue);
    for (char byte = 0; read(client, &byte, 1) == 1 && byte;) {
        work(amount, file);
        if (write(client, &byte, 1) != 1)
            break;
    }
    if (strcmp(mode, "stops") == 0)
        dprintf(STDOUT_FILENO, "%d\n", (int)continues);
    _exit(0);
}

static int serve(int listener, const struct sockaddr_in *address, double amount)
{
    int file = strcmp(mode, "fsync") == 0 ? open("journal", O_WRONLY | O_CREAT, 0600) : -1;
    if (bind(listener, (const struct sockaddr *)address, sizeof *address) || listen(listener, 16))
        return 1;
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        int client = accept(listener, NULL, NULL);
        if (client >= 0 && fork() == 0)
            answer(client, amount, file);
        close(client);
    }
}

static int ask(int server, const struct sockaddr_in *address, double milliseconds)
{
    if (connect(server, (const struct sockaddr *)address, sizeof *address) != 0)
        return 1;
    char byte = 1;
    double began = now(CLOCK_MONOTONIC);
    int requests = 0;
    for (; now(CLOCK_MONOTONIC) - began < milliseconds; requests++)
        if (write(server, &byte, 1) != 1 || read(server, &byte, 1) != 1)
            return 1;
    printf("cost %.4f\n", (now(CLOCK_MONOTONIC) - began) / requests);
    return write(server, "", 1) != 1 || read(server, &byte, 1) != 0;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    mode = argc > 4 ? argv[4] : "";
    alarm(120);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[2], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return (strcmp(argv[1], "serve") == 0 ? serve : ask)(socket(AF_INET, SOCK_STREAM, 0), &address,
                                                         strtod(argv[3], NULL));
}
