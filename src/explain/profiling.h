/* Runs workloads under a profiler, and adds the costs to their Programs. Every cost is for one
 * unit of work: an operation where the workload counts them, and else a run. */
#pragma once

#include "experiment/experiment.h"
#include "explain/program.h"

enum { BEFORE, AFTER, SIDES };

typedef struct {
    int rounds;
    bool per_operation;
    double weights[SIDES]; /* what one sample or instruction counts for, on average */
} Profiling;

/* In these two, `programs` has one for each of `variants`. */

/* Samples two variants, for the settings' rounds or budget. The recordings go in `folder`, where
 * an interrupted profile goes on from them. */
bool profile_with_perf(Experiment *experiment, const Cell *cell, const Strings *variants,
                       Program *const *programs, const char *folder, Profiling *profiling,
                       GError **error);
/* Counts one run. A server's own start and stop are counted apart, and taken off. */
bool profile_with_callgrind(Experiment *experiment, const Cell *cell, const Strings *variants,
                            Program *const *programs, Profiling *profiling, GError **error);

/* An empty folder for a profiler's files, which any user can write to. */
char *profiling_scratch(const Experiment *experiment, GError **error);
