#include "profiler/connections.h"

#include "base/files.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first argument is a descriptor, as for read; or points at one, as for a poll of one. */
static int descriptor_of(ThreadId thread, const char *call)
{
    char *rest = NULL;
    g_ascii_strtoull(call, &rest, 10);
    uint64_t first = g_ascii_strtoull(rest, &rest, 16), second = g_ascii_strtoull(rest, NULL, 16);
    g_autofree char *memory = thread_file(thread, "mem");
    int fd = first <= G_MAXUINT16 ? (int)first : -1;
    if (fd < 0 && second == 1)
        file_peek(memory, (off_t)first, (char *)&fd, sizeof fd);
    return fd;
}

bool waits_on_own_connection(ThreadId thread, const char *call, PortTest is_listening)
{
    g_auto(Descriptor) process = (int)syscall(SYS_pidfd_open, thread.pid, 0);
    g_auto(Descriptor) copy =
        (int)syscall(SYS_pidfd_getfd, process, descriptor_of(thread, call), 0);
    union {
        struct sockaddr any;
        struct sockaddr_in6 inet; /* both versions have the port at one place */
        struct sockaddr_storage room;
    } own = {0};
    socklen_t size = sizeof own;
    if (getsockname(copy, &own.any, &size) != 0)
        return false;
    /* Of local sockets, only the one that was accepted has a name. */
    return own.any.sa_family == AF_UNIX
               ? size <= sizeof own.any.sa_family
               : (own.any.sa_family == AF_INET || own.any.sa_family == AF_INET6) &&
                     !is_listening(ntohs(own.inet.sin6_port));
}
