/* The first run of a deployment, which is watched. It shows what code the workload runs, which
 * files it depends on, and whether it may be sliced. */
#pragma once

#include "measure/run.h"

typedef struct {
    Deployment *deployment;
    const Workload *workload;
    Watch watch;
    bool watched;           /* whether the try that succeeded was */
    bool keeps_own_time;    /* its server can be given a clock that its timers go by */
    bool spreads_memory;    /* over processes, so that the peak of one is not that of all */
    bool waited_longer;     /* for its services to become ready, after a try had failed */
    GArray *tries;          /* of Sample */
    const Outcome *printed; /* by that try, beside the numbers */
    int copies;
    const char *input; /* the client's standard input, or NULL */
    /* What the setup did, and fingerprints of what it wrote outside the data folders. */
    const Trace *setup;
    GHashTable *set_up_files;
    const char *reset_doubt; /* see reset.h */
} FirstRun;

/* Runs nothing yet. `arena` owns the result. */
FirstRun *first_run_new(Arena *arena, Deployment *deployment);
/* Fails unless one of a few tries is valid. It leaves no service up. */
bool first_run_make(FirstRun *first, Launcher *launcher, GError **error);
/* Whether its runs leave files behind that later ones go on from, and that nothing puts back. */
bool first_run_keeps_state(const FirstRun *first);
/* The valid try. */
const Sample *first_run_sample(const FirstRun *first);
/* What the variant's `preload` went to: its server, or else its client. */
Trace *first_run_subject(const FirstRun *first);
/* The code that its client and its services loaded. */
Trace *first_run_code(const FirstRun *first);
/* All that they and their steps did. */
Trace *first_run_trace(const FirstRun *first);
/* The same, and all that its setup did. */
Trace *first_run_whole_trace(const FirstRun *first);
/* A program in `trace` whose clock cannot be stopped; or NULL. */
char *find_code_that_bypasses_libc(const Trace *trace);
