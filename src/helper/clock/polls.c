/* Waits for a descriptor, with a time limit. After a stop, the kernel goes on with select and ppoll
 * for the time that they had left, and ends epoll_wait with EINTR. Only poll keeps its old
 * deadline, which the stop has brought nearer. So poll is done by ppoll. */
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <poll.h>
#include <stddef.h>

static int poll_by_own_clock(struct pollfd *sources, nfds_t count, int milliseconds)
{
    struct timespec limit = timespec_of(milliseconds * (SECOND / 1000));
    return milliseconds > 0 ? REAL(ppoll)(sources, count, &limit, NULL)
                            : REAL(poll)(sources, count, milliseconds);
}

int poll(struct pollfd *sources, nfds_t count, int milliseconds)
{
    return poll_by_own_clock(sources, count, milliseconds);
}

/* What a program that was built with _FORTIFY_SOURCE calls. libc ends one whose array is too short.
 */
int __poll_chk(struct pollfd *sources, nfds_t count, int milliseconds, size_t bytes); /* NOLINT */
int __poll_chk(struct pollfd *sources, nfds_t count, int milliseconds, size_t bytes)  /* NOLINT */
{
    return bytes / sizeof *sources < count ? REAL(__poll_chk)(sources, count, milliseconds, bytes)
                                           : poll_by_own_clock(sources, count, milliseconds);
}
