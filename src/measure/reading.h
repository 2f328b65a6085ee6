/* Judges the output of a run by its workload's rules, and reads the metric from it. */
#pragma once

#include "loadgen/loadgen.h"
#include "model/study.h"
#include "process/capture.h"

enum { PATTERN_EXPECT = LOAD_PATTERNS, PATTERN_REJECT, PATTERN_METRIC, PATTERN_COUNT };

typedef struct {
    const Workload *workload;
    const LoadGenerator *generator; /* or NULL */
    GRegex *patterns[PATTERN_COUNT];
} OutputRules;

/* `arena` owns the result. */
OutputRules *output_rules_new(Arena *arena, const Workload *workload);

/* Must not move between reading_init and reading_clear. */
typedef struct {
    const OutputRules *rules;
    Capture out, err;
    Finder finders[PATTERN_COUNT];
} Reading;

/* `copies` readings share the memory that one may use. */
void reading_init(Reading *reading, const OutputRules *rules, int copies);
void reading_clear(Reading *reading);
/* Fails if the run is invalid. `result->rate` is the metric where the output holds it, and
 * `result->tests` says how many results that stands for. */
bool reading_judge(const Reading *reading, LoadResult *result, GError **error);
/* `problem`, and the end of the output. */
char *reading_quote(const Reading *reading, const char *problem);
