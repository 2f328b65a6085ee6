/* usage: server PORT [MODE]
 * A web server on loopback that forks for each connection, and ends by itself after two minutes.
 * Modes: daemon, once, stubborn, crash (on its third connection), forgetful (of its children). */
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef WORK
#define WORK 20000
#endif

static __attribute__((noinline)) unsigned only_in_children(void)
{
    volatile unsigned sum = 0;
    for (unsigned i = 0; i < WORK; i++)
        sum += i % 3 ? i : 1;
    return sum;
}

static _Noreturn void answer(int client)
{
    char request[1024] = "";
    if (read(client, request, sizeof request - 1) > 0)
        dprintf(client, "HTTP/1.0 %s\r\n\r\n%010u\n",
                strstr(request, "GET / ") ? "200 OK" : "404 Not Found", only_in_children());
    _exit(0);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 2 ? argv[2] : "";
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (strcmp(mode, "daemon") == 0 && daemon(1, 1) != 0)
        return 1;
    if (strcmp(mode, "stubborn") == 0)
        signal(SIGTERM, SIG_IGN);
    if (strcmp(mode, "forgetful") == 0)
        signal(SIGCHLD, SIG_IGN);
    alarm(120);
    /* No SO_REUSEADDR, so that restarts meet a port that is still taken. */
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 128) != 0) {
        perror("bind");
        return 1;
    }
    dprintf(STDOUT_FILENO, "listening as user %d, process %d\n", (int)getuid(), (int)getpid());
    for (int served = 1;; served++) {
        int client = accept(listener, NULL, NULL);
        if (strcmp(mode, "crash") == 0 && served == 3)
            abort();
        if (strcmp(mode, "once") == 0 || fork() == 0)
            answer(client);
        close(client);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
}
