/* Both ends of a protocol on the loopback interface: a request is one byte, and its reply two. A
 * server has one client at a time, and ends with its parent or after ten minutes. */
#pragma once

#include "work.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>

enum { LIFETIME_SECONDS = 600, REPLY_BYTES = 2 };

static inline struct sockaddr_in loopback(const char *port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(atoi(port)),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static inline void set_option(int socket, int level, int option, int value)
{
    require(setsockopt(socket, level, option, &value, sizeof value) == 0, "setsockopt");
}

/* Prints the port, which the kernel chooses if it is given as 0. */
static inline int listen_on(const char *port)
{
    alarm(LIFETIME_SECONDS);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct sockaddr_in address = loopback(port);
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(listener, IPPROTO_TCP, TCP_NODELAY, 1);
    require(bind(listener, (void *)&address, size) == 0 && listen(listener, 8) == 0 &&
                getsockname(listener, (void *)&address, &size) == 0,
            "listen");
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}

static inline bool readable(int socket, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, timeout_ms) > 0;
}

/* False once the client has gone. */
static inline bool take_request(int peer)
{
    char request;
    return read(peer, &request, 1) == 1;
}

static inline void reply(int peer)
{
    send(peer, "ok", REPLY_BYTES, MSG_NOSIGNAL);
}

static inline void serve_client(int listener, void (*handle)(void))
{
    int peer = accept(listener, NULL, NULL);
    require(peer >= 0, "accept");
    while (take_request(peer)) {
        handle();
        reply(peer);
    }
    close(peer);
}

static inline _Noreturn void serve(const char *port, void (*handle)(void))
{
    for (int listener = listen_on(port);;)
        serve_client(listener, handle);
}

/* For an event loop, which watches the peer or, while that is -1, the listener. Deals with what has
 * become readable, and returns the peer from then on. */
static inline int serve_event(int listener, int peer, void (*handle)(void))
{
    if (peer < 0)
        return accept(listener, NULL, NULL);
    if (!take_request(peer)) {
        close(peer);
        return -1;
    }
    handle();
    reply(peer);
    return peer;
}
