#include "explain/shift.h"

#include "analysis/findings.h"

/* A smaller change, as a share of the whole, explains nothing. */
#define LEAST_SHARE 0.005
#define LEAST_EXACT_SHARE 0.001

/* The plain mean, so that the changes add up. Counting samples sets a floor on its error. */
void shift_estimate(Shift *shift, const double *changes, int rounds, const double *ticks)
{
    Estimate estimate = estimate_mean(changes, (size_t)rounds);
    double variance =
        ticks ? shift->cost[BEFORE] * ticks[BEFORE] + shift->cost[AFTER] * ticks[AFTER] : 0;
    estimate.error = fmax(estimate.error, sqrt(variance / rounds));
    shift->low = estimate.value - estimate_half_width(estimate, CONFIDENCE);
    shift->high = estimate.value + estimate_half_width(estimate, CONFIDENCE);
    shift->p = estimate_p(estimate);
}

void shifts_judge(const ShiftList *shifts, const double *whole, bool exact, double doubt)
{
    g_autofree double *p = g_new(double, shifts->len + 1),
                      *adjusted = g_new(double, shifts->len + 1);
    double least = (exact ? LEAST_EXACT_SHARE : LEAST_SHARE) * fmax(whole[BEFORE], whole[AFTER]);
    EACH (const Shift, shift, shifts)
        p[shift_index] =
            fmax(shift->cost[BEFORE], shift->cost[AFTER]) >= least ? shift->p : (double)NAN;
    holm_adjust(p, adjusted, shifts->len);
    EACH (Shift, shift, shifts)
        shift->clear = (exact || adjusted[shift_index] < SIGNIFICANCE) &&
                       fabs(shift_size(shift)) > least + doubt;
}

int shifts_compare(const Shift *left, const Shift *right)
{
    double gap = fabs(shift_size(right)) - fabs(shift_size(left));
    if (gap == 0)
        gap = right->cost[BEFORE] - left->cost[BEFORE];
    return (gap > 0) - (gap < 0);
}

Ratio ratio_of_rounds(const double *before, const double *after, int rounds)
{
    double mean = summarize(after, (size_t)rounds).mean,
           ratio = mean / summarize(before, (size_t)rounds).mean;
    g_autofree double *residuals = g_new(double, rounds);
    for (int round = 0; round < rounds; round++)
        residuals[round] = (after[round] - ratio * before[round]) / mean;
    Estimate estimate = estimate_mean(residuals, (size_t)rounds);
    estimate.value = log(ratio);
    return ratio_from_log(estimate, CONFIDENCE);
}
