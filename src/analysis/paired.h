/* The log ratio of two columns that were measured in the same rounds. */
#pragma once

#include "model/dataset.h"
#include "stats/estimate.h"
#include "stats/groups.h"
#include "stats/totals.h"

typedef struct {
    const CellData *cell;
    const Column *baseline; /* NULL for the logarithm of `variant` itself */
    const Column *variant;
} Pair;

typedef struct {
    Estimate trimmed; /* of the units' log ratios */
    Estimate mean;    /* the log of the ratio of the plain means, in which every run counts */
    Estimate gap;     /* the second less the first */
    int rounds;
    int layouts; /* 1 unless both sides were relinked */
    int starts;  /* of kept servers; 0 without any */
    int units;   /* see pair_units */
} PairedEstimate;

/* How much relinking alone moves the log ratio, and how much restarting the servers alone. */
typedef struct {
    Spread layout, start;
} Luck;

/* Not finite unless both have a value in that row. */
double pair_log_ratio(Pair pair, guint row);
/* The indexes of the rows of that kind in which both have a value. */
GArray *pair_rows(Pair pair, RoundKind kind);
Totals pair_totals(Pair pair, guint row);
/* The independent log ratios: one for each layout where there is relinking, else one for each start
 * of kept servers, else one a round. */
GArray *pair_units(Pair pair, RoundKind kind);
PairedEstimate pair_estimate(Pair pair, RoundKind kind);
/* The log ratio of the plain means, over the rounds that count and any other in which one variant
 * clearly did far more work than usual. */
double pair_mean_of_all(Pair pair, double usual);
Luck pair_luck(Pair pair);
/* The SD to allow for programs that stayed in the same physical memory in all rounds. */
double pair_page_doubt(Pair pair);
/* Between and within the groups of rounds that pair_units averages. */
Spread pair_unit_spread(Pair pair);
/* The same for starts. What lies between them is the luck of a start and of its layout together. */
Spread pair_start_spread(Pair pair);

/* Whether every round on the builds' own links lies beyond all that other layouts give. A link is
 * usually one more draw of layout luck, but then it is something else, such as a chosen order. */
bool pair_differs_as_built(Pair pair);

/* Plain rounds that contradict the sliced ones at the first level are worth more of them. At the
 * second, the report no longer trusts the sliced ones alone. */
#define CHECKS_SUSPECT 0.05
#define CHECKS_DISAGREE 0.01
/* Whether they do, at the level `alpha`. False unless the design is lockstep. */
bool pair_checks_disagree(Pair pair, double alpha);
