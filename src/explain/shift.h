/* How the cost of a function or of a path differs between two builds. */
#pragma once

#include "explain/observing.h"

#include <math.h>

typedef struct {
    double cost[SIDES];
    double low, high; /* the 95% interval of the change; NaN if there is none */
    double p;
    bool clear; /* the change stands out from the noise, and matters */
} Shift;
DEFINE_LIST(ShiftList, Shift)

#define NO_SHIFT ((Shift){.low = NAN, .high = NAN, .p = NAN})

static inline double shift_size(const Shift *shift)
{
    return shift->cost[AFTER] - shift->cost[BEFORE];
}

/* From its change in each round. `ticks`, unless it is NULL, has what
 * one sample counts for on each side. */
void shift_estimate(Shift *shift, const double *changes, int rounds, const double *ticks);
/* Sets `clear`, allowing for their number. `whole` has each side's. A change must pass `doubt`.
 */
void shifts_judge(const ShiftList *shifts, const double *whole, bool exact, double doubt);
/* For sorting: the largest change first, and among equals the largest cost. */
int shifts_compare(const Shift *left, const Shift *right);
/* The ratio of the sums of paired rounds. */
Ratio ratio_of_rounds(const double *before, const double *after, int rounds);
