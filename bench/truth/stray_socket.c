/* usage: prog PORT FOLDER, or prog ask FOLDER
 * Serves on a unix socket in the folder, and tidies up now and then while it has no client. A
 * request of two units becomes one of one, so the rate is 2. But the client is given the folder of
 * an old copy that was left running, and neither variant gets a request. */
#include "net.h"

#include <string.h>
#include <sys/un.h>

static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "socket"};

static void handle(void)
{
    work(NEW ? 1 : 2);
}

static int ask(int server)
{
    enum { REQUESTS = 60 };
    char bytes[REQUESTS * REPLY_BYTES] = {0};
    require(connect(server, (const void *)&address, sizeof address) == 0, "connect");
    double start = now_ms();
    require(write(server, bytes, REQUESTS) == REQUESTS, "write");
    for (ssize_t got = 0, more; got < (ssize_t)sizeof bytes; got += more)
        require((more = read(server, bytes, sizeof bytes)) > 0, "read");
    printf("rate %.3f\n", REQUESTS * 1e3 / (now_ms() - start));
    return 0;
}

int main(int argc, char **argv)
{
    require(argc == 3 && chdir(argv[2]) == 0, "folder");
    int local = socket(AF_UNIX, SOCK_STREAM, 0);
    if (strcmp(argv[1], "ask") == 0)
        return ask(local);
    unlink(address.sun_path);
    require(bind(local, (const void *)&address, sizeof address) == 0 && listen(local, 8) == 0,
            "listen");
    listen_on(argv[1]); /* says that it is ready */
    for (;;) {
        if (readable(local, 40))
            serve_client(local, handle);
        else
            work(1);
    }
}
