/* Runs workloads under a profiler, and adds the costs to a Profile and to the Programs. */
#pragma once

#include "explain/profile.h"
#include "explain/program.h"

/* Runs the selection with no profiler, which shows what a profiler has to expect. Drops a case
 * that its suite cannot run alone. `arena` owns the result. */
Profile *profile_new(Arena *arena, Selection selection, GError **error);

typedef struct {
    PerfRights rights;
    const char *folder; /* for the stacks, from which an interrupted profile goes on */
    bool only_paths;    /* the Programs get no costs, and fewer rounds will do */
} PerfPlan;

/* In these two, `programs` has one for each of the selection's variants. */

/* Samples for the settings' rounds or budget. */
bool profile_with_perf(Profile *profile, Program *const *programs, PerfPlan plan, GError **error);
/* Counts one run. A server's own start and stop are counted apart, and taken off. */
bool count_with_callgrind(const Selection *selection, Program *const *programs, GError **error);
/* Completes `profile` from those counts, with a path for each function. */
void profile_take_counts(Profile *profile, Program *const *programs);

/* An empty folder for a profiler's files, which any user can write to. */
char *profiling_scratch(const Experiment *experiment, GError **error);
