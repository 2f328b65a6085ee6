/* usage: lasting serve PORT MODE | lasting ask PORT
 * A server on loopback that changes as it stays up, and a client that makes one request and prints
 * the answer. A request takes 10 ms of CPU time. The answer is a made-up cost, which is 100 in the
 * mode `plain`, so the machine's noise plays no part. The server ends by itself after two minutes.
 *
 *   warms    The cost is 140 for the first eight requests of a start, and then 25.
 *   slows    The cost is 100 for those eight, and then 200.
 *   grows    The cost rises with every request.
 *   defers   Each request leaves 20 ms more of work for when the server is stopped.
 *   crashes  A child that it starts for its fourth request crashes.
 *   forks    Each answer leaves workers that end one by one in the next moments.
 *   ticks    It has a periodic timer that the kernel keeps.
 *   rearms   Each request sets such a timer anew, for 100 ms.
 *   limits   Each request sets a limit of 0.4 s by setitimer, which would end it.
 *   polls    Each time that it has had no client for 200 ms, it appends a line to the file $IDLED.
 *   spins    Whenever it has no client, it keeps appending to that file. */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char *mode;
static int timer;
static volatile sig_atomic_t stopping;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void stop(int number)
{
    stopping = 1;
}

static void burn(double milliseconds)
{
    for (clock_t end = clock() + (clock_t)(milliseconds * CLOCKS_PER_SEC / 1000); clock() < end;)
        continue;
}

/* Their many mappings take long to list, so that one is likely to end while it is looked at. */
static void leave_workers(void)
{
    for (int i = 0; i < 2000; i++)
        if (mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
            MAP_FAILED)
            abort();
    for (int i = 0; i < 20; i++)
        if (fork() == 0)
            _exit(usleep(2000 * (20 - i)));
}

static void answer(int client, int served)
{
    burn(10);
    if (is("limits"))
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 400000}, NULL);
    if (is("rearms"))
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000000}, NULL);
    if (is("crashes") && served == 3 && fork() == 0)
        raise(SIGSEGV);
    while (wait(NULL) > 0)
        continue;
    if (is("forks"))
        leave_workers();
    double cost = is("warms")                  ? (served < 8 ? 140 : 25)
                  : is("slows") && served >= 8 ? 200
                  : is("grows")                ? 100 + 5 * served
                                               : 100;
    dprintf(client, "cost %.3f\n", cost + getpid() % 7 / 100.0);
    close(client);
}

static int serve(int listener, const struct sockaddr_in *address)
{
    if (bind(listener, (const struct sockaddr *)address, sizeof *address) || listen(listener, 16))
        return 1;
    signal(SIGTERM, stop);
    timer = timerfd_create(CLOCK_MONOTONIC, 0);
    if (is("ticks"))
        timerfd_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL);
    const char *log = getenv("IDLED");
    int served = 0,
        idled = log && (is("polls") || is("spins")) ? open(log, O_WRONLY | O_APPEND) : -1;
    while (!stopping) {
        int ready = poll(&(struct pollfd){listener, POLLIN, 0}, 1, is("spins") ? 1 : 200);
        if (ready > 0)
            answer(accept(listener, NULL, NULL), served++);
        else if (ready == 0 && idled >= 0)
            dprintf(idled, "%d\n", served);
    }
    burn(is("defers") ? 20 * served : 0);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    mode = argc > 3 ? argv[3] : "";
    alarm(120);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[2], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int own = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (strcmp(argv[1], "serve") == 0)
        return serve(own, &address);
    char text[64] = "";
    if (connect(own, (const struct sockaddr *)&address, sizeof address) != 0 ||
        read(own, text, sizeof text - 1) <= 0)
        return 1;
    return fputs(text, stdout) < 0;
}
