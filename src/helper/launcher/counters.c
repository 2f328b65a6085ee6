#include "helper/launcher/counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

const CounterEvent hardware_events[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    [COUNTER_CYCLES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    [COUNTER_BRANCH_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
};

static int open_event(pid_t pid, CounterEvent event)
{
    struct perf_event_attr attributes = {
        .type = event.type,
        .size = sizeof attributes,
        .config = event.config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool counters_available(void)
{
    int fd = open_event(0, hardware_events[COUNTER_INSTRUCTIONS]);
    return fd >= 0 && close(fd) == 0;
}

Counters counters_open(pid_t pid, const CounterEvent events[COUNTER_COUNT])
{
    Counters counters;
    for (int i = 0; i < COUNTER_COUNT; i++)
        counters.fds[i] = open_event(pid, events[i]);
    return counters;
}

void counters_finish(Counters *counters, int64_t values[COUNTER_COUNT])
{
    for (int i = 0; i < COUNTER_COUNT; i++) {
        struct {
            uint64_t value, enabled, running;
        } reading;
        values[i] = -1;
        if (counters->fds[i] < 0)
            continue;
        if (read(counters->fds[i], &reading, sizeof reading) == sizeof reading &&
            reading.running == reading.enabled)
            values[i] = (int64_t)reading.value;
        close(counters->fds[i]);
    }
}
