/* Runs workloads under a profiler, and adds the costs to their Programs. Every cost is for one
 * unit of work: an operation where the workload counts them, and else a run. */
#pragma once

#include "experiment/state.h"
#include "explain/program.h"

enum { BEFORE, AFTER, SIDES };

typedef struct {
    int rounds;
    bool per_operation;
    double weights[SIDES]; /* what one sample or instruction counts for, on average */
} Profiling;

/* How much work a valid run did. */
double sample_work(const Sample *sample, const Runner *runner);

/* Samples two seats in alternating runs, for the settings' rounds or budget. */
bool profile_with_perf(Experiment *experiment, Seat *const *seats, Program *const *programs,
                       Profiling *profiling, GError **error);
/* Counts one run. A server's own start and stop are counted apart, and taken off. */
bool profile_with_callgrind(Experiment *experiment, const Seat *seat, Program *program,
                            Profiling *profiling, GError **error);

/* An empty folder for a profiler's files, which any user can write to. */
char *profiling_scratch(const Experiment *experiment, GError **error);
/* Fails unless the run is valid, after a few tries. */
bool seat_run_valid(Experiment *experiment, const Seat *seat, Runner *runner, Sample *sample,
                    GError **error);
