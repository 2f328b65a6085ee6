/* The old server computes for 20 ms and replies at once. The new one computes for 16, but writes
 * its reply in two parts under Nagle's algorithm, so the second waits some 40 ms for a delayed
 * acknowledgement. The kernel spares the first of a client's four requests. Rate: about
 * 80 / (64 + 3 * 40) = 0.43. The delay is the kernel's to choose, so that is calibrated. */
#include "net.h"

int main(int argc, char **argv)
{
    for (int listener = listen_on(argv[1]);;) {
        int peer = accept(listener, NULL, NULL);
        set_option(peer, IPPROTO_TCP, TCP_NODELAY, !NEW);
        while (take_request(peer)) {
            burn(NEW ? 16 : 20);
            if (NEW) {
                send(peer, "o", 1, MSG_NOSIGNAL);
                send(peer, "k", 1, MSG_NOSIGNAL);
            } else
                reply(peer);
        }
        close(peer);
    }
}
