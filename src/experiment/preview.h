/* What a plan would build and run. Nothing is built, and the work folder stays as it is. */
#pragma once

#include "experiment/plan.h"

typedef struct {
    const char *name, *compiler, *flags;
    const Strings *pgo, *bolt;
    bool cached;
    const char *problem; /* or NULL */
} PlannedBuild;
DEFINE_LIST(PlannedBuildList, const PlannedBuild)

typedef struct {
    const Plan *plan;
    PlannedBuildList *builds;
    WorkloadList *workloads, *only_training;
    int failures;
    Strings *doubts; /* see preflight */
} Preview;

/* `arena` owns the result. */
Preview *experiment_preview(Arena *arena, const Plan *plan, GError **error);
