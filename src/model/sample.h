/* The outcome of one run. */
#pragma once

#include "base/base.h"

typedef enum {
    RUN_OK,
    RUN_FAILED, /* it did not exit with 0 */
    RUN_TIMED_OUT,
    RUN_INVALID,      /* it did, but its result cannot be trusted */
    RUN_WRONG_OUTPUT, /* it broke `same_output`, which fails the variant */
} RunStatus;
extern const char *const run_status_names[];

/* What is recorded of every run beside the workload's own metric. */
typedef enum {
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
    METRIC_OPERATIONS,
    METRIC_SERVER_CPU_TIME,
    METRIC_SERVER_CPU_PER_OPERATION,
    METRIC_IDLE_TIME,
    METRIC_COUNT,
} MetricId;

typedef struct {
    const char *name, *unit;
    bool reported; /* compared as a secondary metric; lower is better for all of these */
} MetricInfo;
extern const MetricInfo metric_info[METRIC_COUNT];

typedef struct {
    int variant; /* its position in the series */
    RunStatus status;
    double value;                /* NaN unless the run is valid */
    double extras[METRIC_COUNT]; /* NaN where unknown */
    uint64_t output_hash;
    const char *problem; /* what went wrong, and the end of the output */
} Sample;

Sample sample_blank(void);
/* Takes its numbers away. `problem` is borrowed. */
void sample_spoil(Sample *sample, RunStatus status, const char *problem);

/* A variant whose streak of bad runs reaches this has failed, and is not run again. */
enum { HOPELESS_STREAK = 12 };
int streak_after(int streak, RunStatus status);
