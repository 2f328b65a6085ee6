/* The log ratio of two columns that were measured in the same rounds. */
#pragma once

#include "model/dataset.h"
#include "stats/estimate.h"
#include "stats/groups.h"

typedef struct {
    const CellData *cell;
    const Column *baseline; /* NULL for the logarithm of `variant` itself */
    const Column *variant;
} Pair;

typedef struct {
    Estimate trimmed, mean;
    int rounds;
    int layouts; /* 1 unless both sides were relinked */
    int units;   /* independent values: layouts where there is relinking, else rounds */
} PairedEstimate;

/* The independent log ratios: one a layout where there is relinking, else one a round. */
GArray *pair_units(Pair pair, Role role);
PairedEstimate pair_estimate(Pair pair, Role role);
/* How much relinking alone moves the log ratio. NaN where that is not known. */
Spread pair_layout_luck(Pair pair);
/* Whether lockstep's plain rounds contradict its sliced ones, at the level `alpha`. */
bool pair_checks_disagree(Pair pair, double alpha);
