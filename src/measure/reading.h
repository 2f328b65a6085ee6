/* Judges the output of a run by its workload's rules, and reads the metric from it. */
#pragma once

#include "base/finder.h"
#include "measure/outcome.h"
#include "model/study.h"
#include "process/capture.h"

enum { PATTERN_EXPECT, PATTERN_REJECT, PATTERN_METRIC, PATTERN_COUNT };

typedef struct {
    const Workload *workload;
    const ToolReader *tool; /* or NULL */
    bool held;              /* the command fixes the tool's rate */
    bool is_suite;
    const GRegex *cases; /* the `match` of a suite */
    GRegex *patterns[PATTERN_COUNT];
    /* If it is set, a run is invalid where outcome_unlike_case finds a case in both. */
    const Outcome *suspect;
    /* For a tool that ends at a tick: how many operations each of its tests does, and how many
     * copies run. Else both are 0. */
    double ticked_operations, ticked_copies;
} OutputRules;

/* `arena` owns the result. */
OutputRules *output_rules_new(Arena *arena, const Workload *workload);
/* Sees from a first run, which gave `sample`, whether later ones end at a timer's tick. `threads`
 * says that the client was seen to start some. */
void output_rules_learn_ticks(OutputRules *rules, bool threads, const Sample *sample, int tests,
                              int copies);

/* Must not move between reading_init and reading_clear. */
typedef struct {
    const OutputRules *rules;
    Capture out, err;
    Finder finders[PATTERN_COUNT];
    GString *text; /* all of both streams, for a tool or a suite; else NULL */
    size_t limit;  /* of that */
} Reading;

/* `copies` readings share the memory that one may use. */
void reading_init(Reading *reading, const OutputRules *rules, int copies);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)
/* Fails if the run is invalid. `outcome` is new. */
bool reading_judge(const Reading *reading, Outcome *outcome, GError **error);
/* How many results a suite that is still running has printed. */
guint reading_count_results(const Reading *reading);
/* `problem`, and the end of the output. */
char *reading_quote(const Reading *reading, const char *problem);
