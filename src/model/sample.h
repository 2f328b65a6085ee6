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

/* Problems that only a sliced run can have. Each is also the reason for interleaving. */
#define PROBLEM_CLOCK_UNSEEN "its numbers do not come from a clock that buildoff can stop"
#define PROBLEM_WAITS "it spends time waiting"
#define PROBLEM_UNSTOPPABLE "not all of its processes could be stopped"

/* What can be recorded of a run. */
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
    METRIC_IDLE_TIME,
    METRIC_THREADS,    /* that a sliced run and its server had to stop */
    METRIC_RESOLUTION, /* what the last printed digit of METRIC_OWN is worth */
    /* The rest is recorded only under an instrument. */
    METRIC_WORK, /* operations where they are counted, and else runs */
    METRIC_SERVER_USER_TIME,
    METRIC_SERVER_SYSTEM_TIME,
    METRIC_SERVER_CONTEXT_SWITCHES,
    METRIC_SERVER_QUEUE_TIME,
    METRIC_COUNT,
} MetricId;

/* One bit for each metric. */
typedef uint32_t MetricSet;
#define ONLY(metric) ((MetricSet)1 << (metric))
/* Slices would move these; see docs/measuring.md. */
#define TAILS (ONLY(METRIC_P95) | ONLY(METRIC_P99) | ONLY(METRIC_P99_9))

/* Lower is better for all that are compared. */
typedef struct {
    const char *name, *unit;
    bool reported; /* compared as a secondary metric where it is not judged */
} MetricInfo;
extern const MetricInfo metric_info[METRIC_COUNT];

typedef struct {
    const char *case_name; /* interned; NULL for the run as a whole */
    MetricId metric;
    double value;
} Value;

/* It owns its parts. All zero is a valid run with no values. */
typedef struct {
    int variant; /* its position in the series */
    RunStatus status;
    Value *values; /* none unless the run is valid */
    guint count;
    uint64_t output_hash;
    char *problem; /* what went wrong, and the end of the output */
} Sample;

void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)
Sample sample_copy(const Sample *sample);
/* An array that owns its Samples. */
GArray *samples_new(void);

/* What is unknown, and so NaN, is left out. `case_name` may be NULL. */
void sample_add(Sample *sample, const char *case_name, MetricId metric, double value);
/* Replaces a value of the run as a whole. */
void sample_set(Sample *sample, MetricId metric, double value);
/* Those that it has for the run as a whole, and those that it has for some case. */
MetricSet sample_metrics(const Sample *sample, bool of_cases);
/* Of the run as a whole; NaN if it has none. */
double sample_get(const Sample *sample, MetricId metric);
/* The same of a case, whose name is interned. */
double sample_get_case(const Sample *sample, const char *case_name, MetricId metric);
/* Takes its values away. */
void sample_spoil(Sample *sample, RunStatus status, const char *problem);
/* The metric that the store knows as `name`, or -1. */
int metric_find(const char *name);
/* The mean or a percentile. */
bool metric_is_latency(MetricId metric);

/* A variant whose streak of bad runs reaches this has failed, and is not run again. */
enum { HOPELESS_STREAK = 12 };
int streak_after(int streak, RunStatus status);
