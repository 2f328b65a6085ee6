/* What `explain` or `advise` is asked, and the experiment that it starts with. */
#pragma once

#include "experiment/experiment.h"
#include "store/read.h"

typedef enum { PROFILER_ANY = -1, PROFILER_PERF, PROFILER_CALLGRIND } Profiler;
extern const char *const profiler_names[];

typedef struct {
    Plan plan; /* its question may name one workload, and a baseline */
    const char *variant;
    const Params *params; /* what the user fixed of them */
    ResultsFile *stored;  /* of this study */
    Profiler profiler;
    const char *function;    /* or NULL */
    const Strings *calls_to; /* names */
    const char *case_name;   /* or NULL */
    const ChangeList *steps; /* that a search found between the two revisions; may be NULL */
} Inquiry;

/* The labels of the measured workloads and parameters that suit the inquiry; or only the first of
 * each workload. Fails if there are none. */
Strings *inquiry_labels(Arena *arena, const Inquiry *inquiry, bool one_each, GError **error);
/* Starts an experiment of `variants` (names) on `labels`, and fails unless all of them work. Its
 * rounds are stored in `folder`, or for NULL nowhere. */
Experiment *inquiry_start(Arena *arena, const Inquiry *inquiry, Strings *variants,
                          const Strings *labels, const char *folder, bool *variant_failed,
                          GError **error);
