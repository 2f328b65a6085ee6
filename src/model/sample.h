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
    EXTRA_WALL_TIME,
    EXTRA_CPU_TIME,
    EXTRA_USER_TIME,
    EXTRA_SYSTEM_TIME,
    EXTRA_QUEUE_TIME,
    EXTRA_PEAK_MEMORY,
    EXTRA_CONTEXT_SWITCHES,
    EXTRA_INSTRUCTIONS,
    EXTRA_CYCLES,
    EXTRA_BRANCH_MISSES,
    EXTRA_LATENCY,
    EXTRA_OPERATIONS,
    EXTRA_SERVER_CPU_TIME,
    EXTRA_SERVER_CPU_PER_OPERATION,
    EXTRA_IDLE_TIME,
    EXTRA_COUNT,
} Extra;

typedef struct {
    const char *name, *unit;
    bool reported; /* compared as a secondary metric; lower is better for all of these */
} ExtraInfo;
extern const ExtraInfo extra_info[EXTRA_COUNT];

typedef struct {
    int variant; /* its position in the series */
    RunStatus status;
    double value;               /* NaN unless the run is valid */
    double extras[EXTRA_COUNT]; /* NaN where unknown */
    uint64_t output_hash;
    const char *problem; /* what went wrong, and the end of the output */
} Sample;

Sample sample_blank(void);
/* Takes its numbers away. `problem` is borrowed. */
void sample_spoil(Sample *sample, RunStatus status, const char *problem);

/* A variant whose streak of bad runs reaches this has failed, and is not run again. */
enum { HOPELESS_STREAK = 12 };
int streak_after(int streak, RunStatus status);
