/* The metrics that a run can give. To add one, give it a name here and a row in metric.c; the
 * store, the reports and `judge:` know it from that row. */
#pragma once

#include "base/base.h"

typedef enum {
    METRIC_OWN, /* the workload's; its series gives the name, the unit and the direction */
    METRIC_WALL_TIME,
    METRIC_CPU_TIME,
    METRIC_USER_TIME,
    METRIC_SYSTEM_TIME,
    METRIC_QUEUE_TIME,
    METRIC_PEAK_MEMORY,
    METRIC_CONTEXT_SWITCHES,
    METRIC_INSTRUCTIONS,
    METRIC_CYCLES,
    METRIC_BRANCH_MISSES,
    METRIC_LATENCY,
    METRIC_P50,
    METRIC_P95,
    METRIC_P99,
    METRIC_P99_9,
    METRIC_OPERATIONS,
    METRIC_SERVER_CPU_TIME,
    METRIC_SERVER_CPU_PER_OPERATION,
    METRIC_UPTIME, /* for how long the server has been under load since its start, this run included
                    */
    /* These two come with the last run of a start. The first is the server's CPU time after its
     * first run that fell into no run. The second is 1 if it was still at work when it was ended.
     */
    METRIC_PUT_OFF_TIME,
    METRIC_UNFINISHED,
    METRIC_FAILED_COMMANDS, /* see run_clock_failed_commands */
    METRIC_IDLE_TIME,
    METRIC_WAIT_TIME,  /* of a sliced run on one CPU, which is charged that and its CPU time */
    METRIC_THREADS,    /* that a sliced run and its services had to stop */
    METRIC_RESOLUTION, /* what the last printed digit of METRIC_OWN is worth */
    METRIC_LATENCY_HISTOGRAM, /* no number; see sample_add_latencies */
    /* The rest is recorded only under an instrument. */
    METRIC_WORK, /* operations where they are counted, and else runs */
    /* These four are of the server and of a client that is the variant's own, together. */
    METRIC_STUDIED_USER_TIME,
    METRIC_STUDIED_SYSTEM_TIME,
    METRIC_STUDIED_CONTEXT_SWITCHES,
    METRIC_STUDIED_QUEUE_TIME,
    METRIC_COUNT,
} MetricId;

typedef struct {
    const char *name;
    const char *unit;   /* base/unit_table.h tells from this which way is better */
    bool reported;      /* it is compared as a secondary metric where it is not judged */
    bool can_be_judged; /* `judge:` may name it */
    bool is_latency;    /* the mean or a percentile */
    bool is_tail;       /* slices would move it; see docs/measuring.md */
    double share;       /* of the requests, for a percentile: 0.99 for p99; else 0 */
} MetricInfo;
extern const MetricInfo metric_info[METRIC_COUNT];

/* The metric that the store knows as `name`, or -1. */
int metric_find(const char *name);

/* All zero is the empty set. */
typedef struct {
    bool has[METRIC_COUNT];
} MetricSet;

MetricSet metrics_only(MetricId metric);
MetricSet metrics_in_either(MetricSet one, MetricSet other);
MetricSet metrics_in_both(MetricSet one, MetricSet other);
MetricSet metrics_without(MetricSet set, MetricSet unwanted);
/* In the order of the table. METRIC_COUNT for the empty set. */
MetricId metrics_first(MetricSet set);
bool metrics_any(MetricSet set);
/* As the store knows them. The list borrows the names. */
Strings *metrics_names(MetricSet set);
