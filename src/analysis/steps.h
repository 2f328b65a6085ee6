/* Results that can only take certain values, as those of a coarse timer. However many of them
 * agree, the truth may lie anywhere within a step. */
#pragma once

#include "model/dataset.h"

/* The largest relative gap, if the values lie in a few tight clumps far apart; else 0. */
double steps_size(const Column *column);
/* The standard deviation that steps leave in the log ratio of two columns. It is 0 where noise is
 * larger than a step, since rounding then averages out. */
double steps_doubt(const CellData *cell, const Column *baseline, const Column *variant);
