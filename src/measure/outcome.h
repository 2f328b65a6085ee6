/* What the output of one run says. */
#pragma once

#include "model/sample.h"
#include "reader/latencies.h"
#include "reader/reader.h"

enum { MAX_CASES = 10000 };

/* Sums over the results that one thing had. */
typedef struct {
    const char *name; /* interned; NULL for the run as a whole */
    double sums[METRIC_COUNT];
    int results;
    const char *failure; /* interned; or NULL */
} Case;
DEFINE_LIST(CaseList, Case)

typedef struct {
    double values[METRIC_COUNT]; /* of the run as a whole; NaN where it prints none */
    int tests;                   /* how many results those stand for */
    double rate;                 /* as printed, even where it is fixed; else NaN */
    bool fixed_rate;             /* METRIC_OWN is then the latency */
    Latencies latencies;         /* of the run as a whole */
    CaseList *cases;             /* of a suite; it owns them */
    GHashTable *by_name;
    Strings *sequence; /* the case of each of a suite's results, as they came */
    GArray *numbers;   /* the METRIC_OWN of each of those, or NaN */
} Outcome;

Outcome outcome_new(void);
void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* These fail if the run is invalid. `held` says that its command fixes the tool's rate. */
bool outcome_read_tool(Outcome *outcome, const ToolReader *tool, bool held, const char *text,
                       GError **error);
/* `pattern` has the groups "case" and "value". */
bool outcome_read_cases(Outcome *outcome, const GRegex *pattern, const char *text, GError **error);
/* Adds the cases of another copy of the same run. */
void outcome_merge_cases(Outcome *outcome, const Outcome *other);
/* A case whose highest and lowest results in `first` are more than twice apart, and are so in
 * `again` too; or NULL. The two may be the same outcome. */
const char *outcome_unlike_case(const Outcome *first, const Outcome *again);
bool outcome_has_failed_case(const Outcome *outcome);
