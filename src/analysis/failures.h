/* Whether one variant of a pair fails more than the other. */
#pragma once

#include "analysis/paired.h"

/* Whether it fails where the baseline does not, or clearly more often. */
bool pair_variant_fails(Pair pair);
/* In how many of its valid runs more of the shell's commands failed than in any run of `other`, if
 * those are all alike in that. An early command of a pipe gives the run no status. */
int column_lapses(const CellData *cell, const Column *column, const Column *other);
/* In how many of the `rounds` that gave any variant a value `column` has none. */
int column_gaps(const CellData *cell, const Column *column, int *rounds);
/* In how many rounds `column` ran and gave no value. */
int column_failures(const CellData *cell, const Column *column);
int column_timeouts(const CellData *cell, const Column *column);
/* Whether the baseline has timeouts or lapses that the variant has not. Either changes its mean. */
bool pair_baseline_fails(Pair pair);
