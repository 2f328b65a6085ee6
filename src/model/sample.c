#include "model/sample.h"

#include <math.h>

G_STATIC_ASSERT(METRIC_COUNT <= 8 * sizeof(MetricSet));

const char *const run_status_names[] = {"ok", "failed", "timeout", "invalid", "wrong-output", NULL};

const MetricInfo metric_info[METRIC_COUNT] = {
    [METRIC_OWN] = {"value", "", false},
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
    [METRIC_P50] = {"p50", "s", true},
    [METRIC_P95] = {"p95", "s", true},
    [METRIC_P99] = {"p99", "s", true},
    [METRIC_P99_9] = {"p99.9", "s", true},
    [METRIC_OPERATIONS] = {"operations", "", false},
    [METRIC_SERVER_CPU_TIME] = {"server_cpu_time", "s", false},
    [METRIC_SERVER_CPU_PER_OPERATION] = {"server_cpu_per_operation", "s", true},
    [METRIC_IDLE_TIME] = {"idle_time", "s", false},
    [METRIC_THREADS] = {"threads", "", false},
    [METRIC_RESOLUTION] = {"resolution", "", false},
    [METRIC_WORK] = {"work", "", false},
    [METRIC_SERVER_USER_TIME] = {"server_user_time", "s", false},
    [METRIC_SERVER_SYSTEM_TIME] = {"server_system_time", "s", false},
    [METRIC_SERVER_CONTEXT_SWITCHES] = {"server_context_switches", "", false},
    [METRIC_SERVER_QUEUE_TIME] = {"server_queue_time", "s", false},

};

int metric_find(const char *name)
{
    for (int metric = 0; name && metric < METRIC_COUNT; metric++)
        if (g_str_equal(metric_info[metric].name, name))
            return metric;
    return -1;
}

bool metric_is_latency(MetricId metric)
{
    return metric >= METRIC_LATENCY && metric <= METRIC_P99_9;
}

void sample_clear(Sample *sample)
{
    g_free(sample->values);
    g_free(sample->problem);
    *sample = (Sample){0};
}

Sample sample_copy(const Sample *sample)
{
    Sample copy = *sample;
    copy.values = g_memdup2(sample->values, sample->count * sizeof(Value));
    copy.problem = g_strdup(sample->problem);
    return copy;
}

GArray *samples_new(void)
{
    GArray *samples = g_array_new(false, true, sizeof(Sample));
    g_array_set_clear_func(samples, (GDestroyNotify)sample_clear);
    return samples;
}

void sample_add(Sample *sample, const char *case_name, MetricId metric, double value)
{
    if (isnan(value))
        return;
    sample->values = g_renew(Value, sample->values, sample->count + 1);
    sample->values[sample->count++] = (Value){g_intern_string(case_name), metric, value};
}

void sample_set(Sample *sample, MetricId metric, double value)
{
    for (guint i = 0; i < sample->count; i++) {
        if (sample->values[i].metric == metric && !sample->values[i].case_name) {
            sample->values[i].value = value;
            return;
        }
    }
    sample_add(sample, NULL, metric, value);
}

MetricSet sample_metrics(const Sample *sample, bool of_cases)
{
    MetricSet metrics = 0;
    for (guint i = 0; i < sample->count; i++)
        metrics |= of_cases == !!sample->values[i].case_name ? ONLY(sample->values[i].metric) : 0;
    return metrics;
}

double sample_get_case(const Sample *sample, const char *case_name, MetricId metric)
{
    for (guint i = 0; i < sample->count; i++)
        if (sample->values[i].metric == metric && sample->values[i].case_name == case_name)
            return sample->values[i].value;
    return NAN;
}

double sample_get(const Sample *sample, MetricId metric)
{
    return sample_get_case(sample, NULL, metric);
}

void sample_spoil(Sample *sample, RunStatus status, const char *problem)
{
    sample->status = status;
    replace_text(&sample->problem, g_strdup(problem));
    g_clear_pointer(&sample->values, g_free);
    sample->count = 0;
}

int streak_after(int streak, RunStatus status)
{
    enum { TIMEOUT_WEIGHT = 4 }; /* since it costs so much */
    if (streak >= HOPELESS_STREAK || status == RUN_WRONG_OUTPUT)
        return HOPELESS_STREAK;
    return status == RUN_OK ? 0 : streak + (status == RUN_TIMED_OUT ? TIMEOUT_WEIGHT : 1);
}
