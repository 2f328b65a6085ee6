#include "stats/totals.h"

#include <glib.h>
#include <math.h>

void totals_add(Totals *totals, Totals more)
{
    totals->baseline.sum += more.baseline.sum;
    totals->baseline.weight += more.baseline.weight;
    totals->variant.sum += more.variant.sum;
    totals->variant.weight += more.variant.weight;
}

static double pull_of(Total part, Total whole)
{
    return part.sum / whole.sum - part.weight / whole.weight;
}

/* Writes a value for each unit, such that the mean of those is the log ratio, and their spread
 * gives its error. This is the delta method. */
static void linearize(const Totals *units, size_t n, double *values)
{
    Totals all = {0};
    for (size_t i = 0; i < n; i++)
        totals_add(&all, units[i]);
    double ratio =
        log(all.variant.sum / all.variant.weight / (all.baseline.sum / all.baseline.weight));
    for (size_t i = 0; i < n; i++)
        values[i] = ratio + (double)n * (pull_of(units[i].variant, all.variant) -
                                         pull_of(units[i].baseline, all.baseline));
}

Estimate estimate_totals(const Totals *units, size_t n)
{
    g_autofree double *values = g_new(double, n + 1);
    linearize(units, n, values);
    return estimate_mean(values, n);
}

Estimate estimate_trimming_gap(const Totals *units, const double *log_ratios, size_t n)
{
    g_autofree double *values = g_new(double, n + 1), *trimmed = g_new(double, n + 1);
    linearize(units, n, values);
    trimmed_linearize(log_ratios, n, trimmed);
    for (size_t i = 0; i < n; i++)
        values[i] -= trimmed[i];
    return estimate_mean(values, n);
}
