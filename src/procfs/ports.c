#include "procfs/ports.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Five digits, so that all environments are equally long; and below the ports that the kernel
 * gives to clients. */
enum { FIRST_PORT = 10000, PORTS = 22000 };
enum { STATE_UNCONNECTED = 0x07, STATE_LISTENING = 0x0a };

bool port_is_free(int port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (fd < 0)
        return false;
    bool bound = bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return bound;
}

int port_choose(void)
{
    /* The step leaves room for servers that also use $((PORT + 1)). */
    enum { STEP = 7 };
    static unsigned offset;
    struct timespec now;
    /* Two buildoffs on one machine should start far apart. */
    if (!offset && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        offset = (unsigned)now.tv_nsec;
    for (int tries = 0; tries < PORTS; tries++) {
        offset = (offset + STEP) % PORTS;
        if (port_is_free(FIRST_PORT + (int)offset))
            return FIRST_PORT + (int)offset;
    }
    return 0;
}

/* Lines read "0: 0100007F:1F90 00000000:0000 0A ...", and listeners come first. */
static bool table_has(const char *path, int port, long wanted_state)
{
    FILE *table = fopen(path, "re");
    char line[256];
    bool found = false;
    while (table && !found && fgets(line, sizeof line, table)) {
        char *number_end = strchr(line, ':'),
             *local = number_end ? strchr(number_end + 1, ':') : NULL;
        char *remote = local ? strchr(local + 1, ':') : NULL;
        if (!remote)
            continue;
        long state = strtol(remote + strlen(":0000"), NULL, 16);
        if (state != wanted_state && wanted_state == STATE_LISTENING)
            break;
        found = state == wanted_state && strtol(local + 1, NULL, 16) == port;
    }
    if (table)
        fclose(table);
    return found;
}

bool port_is_listening(int port)
{
    return table_has("/proc/net/tcp", port, STATE_LISTENING) ||
           table_has("/proc/net/tcp6", port, STATE_LISTENING) ||
           table_has("/proc/net/udp", port, STATE_UNCONNECTED) ||
           table_has("/proc/net/udp6", port, STATE_UNCONNECTED);
}
