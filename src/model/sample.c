#include "model/sample.h"

#include <math.h>

const char *const run_status_names[] = {"ok", "failed", "timeout", "invalid", "wrong-output", NULL};

const ExtraInfo extra_info[EXTRA_COUNT] = {
    [EXTRA_WALL_TIME] = {"wall_time", "s", false},
    [EXTRA_CPU_TIME] = {"cpu_time", "s", true},
    [EXTRA_USER_TIME] = {"user_time", "s", false},
    [EXTRA_SYSTEM_TIME] = {"system_time", "s", false},
    [EXTRA_QUEUE_TIME] = {"queue_time", "s", false},
    [EXTRA_PEAK_MEMORY] = {"peak_memory", "B", true},
    [EXTRA_CONTEXT_SWITCHES] = {"context_switches", "", true},
    [EXTRA_INSTRUCTIONS] = {"instructions", "", true},
    [EXTRA_CYCLES] = {"cycles", "", true},
    [EXTRA_BRANCH_MISSES] = {"branch_misses", "", true},
    [EXTRA_LATENCY] = {"latency", "s", true},
    [EXTRA_OPERATIONS] = {"operations", "", false},
    [EXTRA_SERVER_CPU_TIME] = {"server_cpu_time", "s", false},
    [EXTRA_SERVER_CPU_PER_OPERATION] = {"server_cpu_per_operation", "s", true},
    [EXTRA_IDLE_TIME] = {"idle_time", "s", false},
};

Sample sample_blank(void)
{
    Sample sample = {0};
    sample_spoil(&sample, RUN_OK, NULL);
    return sample;
}

void sample_spoil(Sample *sample, RunStatus status, const char *problem)
{
    sample->status = status;
    sample->problem = problem;
    sample->value = NAN;
    for (int i = 0; i < EXTRA_COUNT; i++)
        sample->extras[i] = NAN;
}

int streak_after(int streak, RunStatus status)
{
    enum { TIMEOUT_WEIGHT = 4 }; /* since it costs so much */
    if (streak >= HOPELESS_STREAK || status == RUN_WRONG_OUTPUT)
        return HOPELESS_STREAK;
    return status == RUN_OK ? 0 : streak + (status == RUN_TIMED_OUT ? TIMEOUT_WEIGHT : 1);
}
