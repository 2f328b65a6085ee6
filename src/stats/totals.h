/* The ratio of two totals, in which every run counts in full. */
#pragma once

#include "stats/estimate.h"

/* A weighted sum. For rates the weights are the runs' times, so that `sum` counts operations. */
typedef struct {
    double sum, weight;
} Total;

/* What two variants gave in the same rounds. Different ones are independent. */
typedef struct {
    Total baseline, variant;
} Totals;

void totals_add(Totals *totals, Totals more);
/* The log of the variant's mean over the baseline's. */
Estimate estimate_totals(const Totals *units, size_t n);
/* How far that lies from the trimmed mean of `log_ratios`, which has a value for each unit. Noise
 * that falls on both variants alike leaves this near zero, within its error. */
Estimate estimate_trimming_gap(const Totals *units, const double *log_ratios, size_t n);
