/* Software events stand in for the hardware's, which virtual machines often lack. */
#include "helper/launcher/counters.h"

#include <glib.h>
#include <linux/perf_event.h>
#include <sys/wait.h>
#include <unistd.h>

static void test_counters_follow_a_command_and_its_children(void)
{
    static const CounterEvent events[COUNTER_COUNT] = {
        {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {PERF_TYPE_SOFTWARE, 9999}};
    int gate[2];
    g_assert_cmpint(pipe(gate), ==, 0);
    pid_t child = fork();
    close(gate[child ? 0 : 1]);
    char byte = 0;
    if (child == 0 && read(gate[0], &byte, 1) == 0)
        execl("/bin/sh", "sh", "-c", "for i in 0 1 2 3 4 5 6 7 8 9; do /bin/sh -c :; done", NULL);
    Counters counters = counters_open(child, events);
    close(gate[1]);
    waitpid(child, NULL, 0);
    int64_t values[COUNTER_COUNT];
    counters_finish(&counters, values);
    g_assert_cmpint(values[2], ==, -1);
    if (values[0] < 0)
        g_test_skip("this system does not permit perf events");
    else
        g_assert_cmpint(values[1], >, 300);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/counters/follow-a-command-and-its-children",
                    test_counters_follow_a_command_and_its_children);
    return g_test_run();
}
