#include "model/sample.h"

#include <math.h>

const char *const run_status_names[] = {"ok", "failed", "timeout", "invalid", "wrong-output", NULL};

const MetricInfo metric_info[METRIC_COUNT] = {
    [METRIC_WALL_TIME] = {"wall_time", "s", false},
    [METRIC_CPU_TIME] = {"cpu_time", "s", true},
    [METRIC_USER_TIME] = {"user_time", "s", false},
    [METRIC_SYSTEM_TIME] = {"system_time", "s", false},
    [METRIC_QUEUE_TIME] = {"queue_time", "s", false},
    [METRIC_PEAK_MEMORY] = {"peak_memory", "B", true},
    [METRIC_CONTEXT_SWITCHES] = {"context_switches", "", true},
    [METRIC_INSTRUCTIONS] = {"instructions", "", true},
    [METRIC_CYCLES] = {"cycles", "", true},
    [METRIC_BRANCH_MISSES] = {"branch_misses", "", true},
    [METRIC_LATENCY] = {"latency", "s", true},
    [METRIC_OPERATIONS] = {"operations", "", false},
    [METRIC_SERVER_CPU_TIME] = {"server_cpu_time", "s", false},
    [METRIC_SERVER_CPU_PER_OPERATION] = {"server_cpu_per_operation", "s", true},
    [METRIC_IDLE_TIME] = {"idle_time", "s", false},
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
    for (int i = 0; i < METRIC_COUNT; i++)
        sample->extras[i] = NAN;
}

int streak_after(int streak, RunStatus status)
{
    enum { TIMEOUT_WEIGHT = 4 }; /* since it costs so much */
    if (streak >= HOPELESS_STREAK || status == RUN_WRONG_OUTPUT)
        return HOPELESS_STREAK;
    return status == RUN_OK ? 0 : streak + (status == RUN_TIMED_OUT ? TIMEOUT_WEIGHT : 1);
}
