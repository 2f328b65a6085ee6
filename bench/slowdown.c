/* Preloaded into a server, it wastes the share $SLOWDOWN of the CPU time that the server uses. */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>

enum { REPLIES_BETWEEN_LOOKS = 64 };

static double share;

/* nginx empties the environment of its workers. */
__attribute__((constructor)) static void read_share(void)
{
    const char *text = getenv("SLOWDOWN");
    share = text ? strtod(text, NULL) : 0;
}

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void waste(void)
{
    static _Thread_local unsigned replies;
    static _Thread_local double wasted;
    if (++replies % REPLIES_BETWEEN_LOOKS)
        return;
    double began = cpu_seconds(), now = began, owed = share * (began - wasted) - wasted;
    while (now - began < owed)
        now = cpu_seconds();
    wasted += now - began;
}

ssize_t send(int socket, const void *bytes, size_t size, int flags)
{
    waste();
    return sendto(socket, bytes, size, flags, NULL, 0);
}

ssize_t writev(int fd, const struct iovec *parts, int count)
{
    waste();
    return pwritev2(fd, parts, count, -1, 0);
}
