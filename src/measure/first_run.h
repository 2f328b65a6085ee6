/* The first run of a workload, which is watched. It shows what code the workload runs, which files
 * it depends on, and whether it may be sliced. */
#pragma once

#include "measure/deployment.h"

typedef struct {
    Runner *runner;
    Watch watch;
    bool watched;  /* whether the run that succeeded was */
    GArray *tries; /* of Sample */
} FirstRun;

/* Runs the setup if `setups` has none that suits `cell`. `arena` owns the result. */
FirstRun *first_run_prepare(Arena *arena, SetupList *setups, const RunContext *context,
                            const Cell *cell, const OutputRules *rules, GError **error);
/* Fails unless one of a few tries is valid. */
bool first_run_make(FirstRun *first, Launcher *launcher, GError **error);
/* The valid try. */
const Sample *first_run_sample(const FirstRun *first);
/* All that its run, its `prepare` and its server did. */
Trace *first_run_trace(const FirstRun *first);
/* The same, and all that its setup did. */
Trace *first_run_whole_trace(const FirstRun *first);
/* The code that its run and its server loaded. */
Trace *first_run_code(const FirstRun *first);
