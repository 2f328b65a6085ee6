/* All that is concluded from a Dataset. Reports only lay it out. */
#pragma once

#include "analysis/earned.h"
#include "analysis/question.h"
#include "analysis/spending.h"

#define CONFIDENCE 0.95
#define SIGNIFICANCE 0.05

typedef enum { VERDICT_UNCLEAR, VERDICT_SAME, VERDICT_BETTER, VERDICT_WORSE } Verdict;
extern const char *const verdict_names[];

typedef struct {
    const char *name; /* of the variant */
    const Column *column;
    Summary summary; /* of its plain runs */
    /* The value to show beside the changes. Lockstep has few plain runs, so there it is their
     * common level, shared out by the sliced rounds. Elsewhere it is the mean. */
    double level;
    double low, high; /* the 95% interval of that level */
} Measurement;
DEFINE_LIST(MeasurementList, Measurement)

typedef struct {
    const CellData *cell;
    const Measurement *baseline, *variant;
    Ratio ratio;
    double p_adjusted;
    PairedEstimate paired; /* only its counts, for unpaired data */
    Earned earned;         /* all zero for those */
    double uptime;         /* see pair_uptime */
    Luck luck;
    double step_doubt;        /* see steps_doubt; the ratio allows for it */
    double page_doubt;        /* see pair_page_doubt; likewise */
    double seconds_to_settle; /* NaN unless the verdict is unclear and more rounds would help */
    const char *other_input;  /* the data files that the two do not read alike; or NULL */
    bool trained;
    Verdict verdict;
} Comparison;
DEFINE_LIST(ComparisonList, Comparison)

typedef struct {
    const CellData *cell;
    MeasurementList *measurements;
    ComparisonList *comparisons;
    bool on_curve; /* one of `curves` shows it */
} Finding;
DEFINE_LIST(FindingList, Finding)

/* The findings along one parameter, with the others held fixed. */
typedef struct {
    const char *key;
    const char *title, *parameter;
    bool numeric;
    FindingList *findings; /* in rising order, where the values are numbers */
} Curve;
DEFINE_LIST(CurveList, Curve)

/* Two neighbouring verdicts along a parameter that point opposite ways. */
typedef struct {
    const Comparison *sides[2];
} Crossover;
DEFINE_LIST(CrossoverList, const Crossover)

/* One pair of variants over the workloads that have no sweep. */
typedef struct {
    const char *variant, *baseline;
    Ratio mean; /* geometric; of the cost where the metrics point different ways */
    bool higher_is_better;
    const Comparison *worst;
    int count;
} Overall;
DEFINE_LIST(OverallList, const Overall)

/* What is left open, and what it would take to settle that. */
typedef struct {
    ComparisonList
        *open; /* unclear by their verdict or to the gate; the largest possible loss first */
    const char *left_out; /* a sentence on unclear ones that are not among those; or NULL */
    const char *advice;   /* sentences that lead up to `command`; NULL if there is none to give */
    const char *command;  /* or NULL */
} Settling;

typedef struct {
    Arena *arena;
    const Dataset *dataset;
    const char *baseline;
    VariantResultList *variants; /* VariantResult */
    FindingList *findings, *secondary;
    CurveList *curves;
    CrossoverList *crossovers;
    OverallList *overalls;
    NoteList *notes;
    Settling settling;
    guint tests;       /* the comparisons that its verdicts allow for */
    Spending spending; /* all zero for imported numbers */
} Analysis;
DEFINE_LIST(AnalysisList, Analysis)

Pair comparison_pair(const Comparison *comparison);
/* As in "lto on select", or "pgo against lto on select". */
char *comparison_name(const Analysis *analysis, const Comparison *comparison);
/* The log ratio, signed so that more is better. */
double comparison_gain(const Comparison *comparison);
/* The size of the largest loss that its interval allows, as a log ratio; negative if it allows
 * none. */
double comparison_worst_loss(const Comparison *comparison);
/* The SD of all that its ratio allows for, and that more rounds would not narrow. */
double comparison_fixed_doubt(const Comparison *comparison);
/* Whether it is unclear although its interval excludes zero. */
bool comparison_may_be_chance(const Comparison *comparison);
/* Whether its verdict is better or worse. */
bool comparison_has_moved(const Comparison *comparison);
/* The comparison of `variant` with `baseline`, or with whatever it has for NULL; or NULL. */
const Comparison *finding_comparison(const Finding *finding, const char *variant,
                                     const char *baseline);
/* The first earlier variant that is the same, or NULL. */
const char *analysis_same_code_as(const Analysis *analysis, const VariantResult *variant);
/* The first judged comparison whose variants read different input, or NULL. */
const Comparison *analysis_other_input(const Analysis *analysis);
bool analysis_has_failure(const Analysis *analysis);
