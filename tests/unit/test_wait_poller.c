/* Polling real processes that are blocked. */
#include "profiler/wait_poller.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Were the delay taken for effort, the next poll would be at least 10 s later. */
enum { DELAY_SECONDS = 1, PATIENCE_SECONDS = 9, CHILDREN = 2 };

static int ports_asked;

/* The poller calls this once for each place where a child waits. The first call takes as long as
 * if other programs had the CPUs. */
static bool is_listening_after_delay(int port)
{
    if (!g_atomic_int_get(&ports_asked))
        g_usleep((gulong)DELAY_SECONDS * G_USEC_PER_SEC);
    g_atomic_int_inc(&ports_asked);
    return false;
}

static int start_child_that_waits(void)
{
    int pid = fork();
    g_assert_cmpint(pid, >=, 0);
    if (pid > 0)
        return pid;
    struct sockaddr_in loopback = {.sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    char answer;
    alarm(60);
    _exit(fd < 0 || bind(fd, (struct sockaddr *)&loopback, sizeof loopback) != 0 ||
          recv(fd, &answer, 1, 0) < 0);
}

static void test_a_poller_that_was_held_up_goes_on_at_once(void)
{
    g_autoptr(WaitPoller) poller = wait_poller_start(&(Ancestors){.pids = {getpid()}, .count = 1},
                                                     0, 0.001, is_listening_after_delay);
    int children[CHILDREN];
    for (int i = 0; i < CHILDREN; i++)
        children[i] = start_child_that_waits();
    double deadline = seconds_now() + DELAY_SECONDS + PATIENCE_SECONDS;
    while (g_atomic_int_get(&ports_asked) < CHILDREN && seconds_now() < deadline)
        g_usleep(1000);
    int asked = g_atomic_int_get(&ports_asked);
    for (int i = 0; i < CHILDREN; i++) {
        kill(children[i], SIGKILL);
        waitpid(children[i], NULL, 0);
    }
    g_assert_cmpint(asked, >=, CHILDREN);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wait_poller/held_up", test_a_poller_that_was_held_up_goes_on_at_once);
    return g_test_run();
}
