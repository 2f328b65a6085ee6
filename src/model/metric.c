#include "model/metric.h"

#define COMPARED .reported = true, .can_be_judged = true
#define PERCENTILE(fraction) .unit = "s", COMPARED, .is_latency = true, .share = (fraction)

const MetricInfo metric_info[METRIC_COUNT] = {
    [METRIC_OWN] = {.name = "value", .unit = ""},
    [METRIC_WALL_TIME] = {.name = "wall_time", .unit = "s"},
    [METRIC_CPU_TIME] = {.name = "cpu_time", .unit = "s", COMPARED},
    [METRIC_USER_TIME] = {.name = "user_time", .unit = "s", .can_be_judged = true},
    [METRIC_SYSTEM_TIME] = {.name = "system_time", .unit = "s"},
    [METRIC_QUEUE_TIME] = {.name = "queue_time", .unit = "s"},
    [METRIC_PEAK_MEMORY] = {.name = "peak_memory", .unit = "B", COMPARED},
    [METRIC_CONTEXT_SWITCHES] = {.name = "context_switches", .unit = "", .reported = true},
    [METRIC_INSTRUCTIONS] = {.name = "instructions", .unit = "", COMPARED},
    [METRIC_CYCLES] = {.name = "cycles", .unit = "", COMPARED},
    [METRIC_BRANCH_MISSES] = {.name = "branch_misses", .unit = "", .reported = true},
    [METRIC_LATENCY] = {.name = "latency", .unit = "s", COMPARED, .is_latency = true},
    [METRIC_P50] = {.name = "p50", PERCENTILE(0.5)},
    [METRIC_P95] = {.name = "p95", PERCENTILE(0.95), .is_tail = true},
    [METRIC_P99] = {.name = "p99", PERCENTILE(0.99), .is_tail = true},
    [METRIC_P99_9] = {.name = "p99.9", PERCENTILE(0.999), .is_tail = true},
    [METRIC_OPERATIONS] = {.name = "operations", .unit = ""},
    [METRIC_SERVER_CPU_TIME] = {.name = "server_cpu_time", .unit = "s"},
    [METRIC_SERVER_CPU_PER_OPERATION] = {.name = "server_cpu_per_operation", .unit = "s", COMPARED},
    [METRIC_UPTIME] = {.name = "uptime", .unit = "s"},
    [METRIC_PUT_OFF_TIME] = {.name = "put_off_time", .unit = "s"},
    [METRIC_UNFINISHED] = {.name = "unfinished", .unit = ""},
    [METRIC_FAILED_COMMANDS] = {.name = "failed_commands", .unit = ""},
    [METRIC_IDLE_TIME] = {.name = "idle_time", .unit = "s"},
    [METRIC_WAIT_TIME] = {.name = "wait_time", .unit = "s"},
    [METRIC_THREADS] = {.name = "threads", .unit = ""},
    [METRIC_RESOLUTION] = {.name = "resolution", .unit = ""},
    [METRIC_LATENCY_HISTOGRAM] = {.name = "latency_histogram", .unit = "s"},
    [METRIC_WORK] = {.name = "work", .unit = ""},
    [METRIC_STUDIED_USER_TIME] = {.name = "studied_user_time", .unit = "s"},
    [METRIC_STUDIED_SYSTEM_TIME] = {.name = "studied_system_time", .unit = "s"},
    [METRIC_STUDIED_CONTEXT_SWITCHES] = {.name = "studied_context_switches", .unit = ""},
    [METRIC_STUDIED_QUEUE_TIME] = {.name = "studied_queue_time", .unit = "s"},
};

int metric_find(const char *name)
{
    for (int metric = 0; name && metric < METRIC_COUNT; metric++)
        if (g_str_equal(metric_info[metric].name, name))
            return metric;
    return -1;
}

MetricSet metrics_only(MetricId metric)
{
    MetricSet set = {0};
    set.has[metric] = true;
    return set;
}

MetricSet metrics_in_either(MetricSet one, MetricSet other)
{
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        one.has[metric] |= other.has[metric];
    return one;
}

MetricSet metrics_in_both(MetricSet one, MetricSet other)
{
    return metrics_without(one, metrics_without(one, other));
}

MetricSet metrics_without(MetricSet set, MetricSet unwanted)
{
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        set.has[metric] &= !unwanted.has[metric];
    return set;
}

MetricId metrics_first(MetricSet set)
{
    MetricId metric = 0;
    while (metric < METRIC_COUNT && !set.has[metric])
        metric++;
    return metric;
}

bool metrics_any(MetricSet set)
{
    return metrics_first(set) < METRIC_COUNT;
}

Strings *metrics_names(MetricSet set)
{
    Strings *names = list_new();
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        if (set.has[metric])
            list_add(names, metric_info[metric].name);
    return names;
}
