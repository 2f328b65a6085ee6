/* usage: client PORT LENGTH DEPTH [TICK_MS]
 * Makes LENGTH requests or, if that ends in "ms", goes on for so long, and prints their rate. DEPTH
 * of them are under way at once: with several, the server does not wait for the client to wake, so
 * the rate is the server's own. With TICK_MS, the time is rounded up to a multiple of that. */
#include "net.h"

#include <string.h>

int main(int argc, char **argv)
{
    require(argc >= 4, "arguments");
    struct sockaddr_in address = loopback(argv[1]);
    int server = socket(AF_INET, SOCK_STREAM, 0);
    set_option(server, IPPROTO_TCP, TCP_NODELAY, 1);
    require(connect(server, (void *)&address, sizeof address) == 0, "connect");

    bool timed = strstr(argv[2], "ms");
    long length = atol(argv[2]), depth = atol(argv[3]), sent = 0, answered = 0;
    double start = now_ms();
    for (char answer[REPLY_BYTES];; answered++) {
        for (; sent - answered < depth && (timed ? (long)(now_ms() - start) : sent) < length;
             sent++)
            require(write(server, "?", 1) == 1, "write");
        if (answered == sent)
            break;
        for (ssize_t got = 0, more; got < REPLY_BYTES; got += more)
            require((more = read(server, answer, REPLY_BYTES - got)) > 0, "read");
    }
    double ms = now_ms() - start;
    if (argc > 4) {
        long tick = atol(argv[4]), ticks = (long)ms / tick + 1;
        ms = (double)(ticks * tick);
    }
    printf("rate %.3f\n", (double)answered * 1e3 / ms);
    return 0;
}
