/* usage: tail PORT
 * A web server on loopback that makes one request in 25 wait for WAIT_MS. It has a process for each
 * connection, and ends by itself after ten minutes. */
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef WAIT_MS
#define WAIT_MS 4
#endif

static _Noreturn void answer(int client)
{
    static const char reply[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
    char request[1024];
    alarm(600);
    for (int count = 1; read(client, request, sizeof request) > 0; count++) {
        if (count % 25 == 0)
            usleep(WAIT_MS * 1000);
        if (write(client, reply, sizeof reply - 1) < 0)
            break;
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[argc - 1], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    signal(SIGCHLD, SIG_IGN);
    alarm(600);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 128) != 0)
        return 1;
    for (;;) {
        int client = accept(listener, NULL, NULL);
        if (fork() == 0)
            answer(client);
        close(client);
    }
}
