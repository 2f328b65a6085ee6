/* The old server takes one unit for a request. The new one takes 0.75, and times epoll_wait out so
 * as to compute for 5 ms in every 50. Rate: 0.9 / 0.75 = 1.2, or down to 0.8 / 0.75 = 1.07 with
 * half of a CPU. */
#include "net.h"

#include <sys/epoll.h>

static void handle(void)
{
    work(NEW ? 0.75 : 1);
}

static void watch(int events, int operation, int socket)
{
    epoll_ctl(events, operation, socket, &(struct epoll_event){.events = EPOLLIN});
}

int main(int argc, char **argv)
{
    int listener = listen_on(argv[1]), events = epoll_create1(0);
    double due = now_ms() + 50;
    watch(events, EPOLL_CTL_ADD, listener);
    for (int peer = -1;;) {
        double left = due - now_ms();
        if (NEW && left <= 0) {
            burn(5);
            while (due <= now_ms())
                due += 50;
            continue;
        }
        struct epoll_event event;
        if (epoll_wait(events, &event, 1, NEW ? (int)left + 1 : -1) < 1)
            continue;
        int next = serve_event(listener, peer, handle);
        if (next != peer) {
            watch(events, next < 0 ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, listener);
            if (next >= 0)
                watch(events, EPOLL_CTL_ADD, next);
        }
        peer = next;
    }
}
