#include "analysis/steps.h"

#include "stats/estimate.h"

#include <math.h>

enum { LEAST_FOR_PATTERN = 8 };

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double steps_size(const Column *column)
{
    const double least_gap = 0.01, widest_clump = 0.1;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < column->values->len; i++)
        if (VALUE(column, i) > 0)
            g_array_append_val(values, ((double){log(VALUE(column, i))}));
    g_array_sort(values, compare_numbers);
    double smallest_gap = INFINITY, widest = 0;
    guint clumps = 1, large_clumps = 0;
    for (guint i = 1, first = 0; i < values->len; i++) {
        double gap = DOUBLES(values)[i] - DOUBLES(values)[i - 1];
        if (gap > least_gap) {
            smallest_gap = fmin(smallest_gap, gap);
            first = i;
            clumps++;
        }
        large_clumps += i == first + 1;
        widest = fmax(widest, DOUBLES(values)[i] - DOUBLES(values)[first]);
    }
    return values->len >= LEAST_FOR_PATTERN && large_clumps > 1 && clumps <= values->len / 2 &&
                   widest < widest_clump * smallest_gap
               ? expm1(smallest_gap)
               : 0;
}

static GArray *sorted_values(const Column *column)
{
    GArray *values = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < column->values->len; i++)
        if (VALUE(column, i) > 0)
            g_array_append_val(values, VALUE(column, i));
    g_array_sort(values, compare_numbers);
    return values;
}

/* Neighbouring readings of a timer are k and k + 1 ticks, and so are the rates made from them. */
static double step_between_ties(const GArray *values)
{
    double step = 0;
    guint ties = 0;
    for (guint i = 1; i < values->len; i++) {
        double low = DOUBLES(values)[i - 1], gap = DOUBLES(values)[i] - low;
        ties += gap == 0;
        if (gap > 0 && low / gap > 0.99 && fabs(low / gap - round(low / gap)) < 0.01)
            step = step > 0 ? fmin(step, gap) : gap;
    }
    return 2 * ties >= values->len ? step : 0;
}

/* What the last digit is worth that any of them uses. */
static double last_digit_used(const GArray *values)
{
    double digit = 1;
    for (guint i = 0; i < values->len; i++)
        while (fabs(remainder(DOUBLES(values)[i], digit)) > 1e-12 * DOUBLES(values)[i])
            digit /= 10;
    return digit;
}

/* The METRIC_RESOLUTION of each of the column's runs that has one, sorted. */
static GArray *resolutions_of(const CellData *cell, const Column *column)
{
    GArray *found = g_array_new(false, false, sizeof(double));
    if (!cell->series || cell->case_name || cell->id != METRIC_OWN)
        return found;
    int position = strings_index(cell->series->variants, column->variant);
    for (guint i = 0; i < cell->series->samples->len; i++) {
        double resolution = sample_get(SAMPLE(cell->series, i), METRIC_RESOLUTION);
        if (SAMPLE(cell->series, i)->variant == position && resolution > 0)
            g_array_append_val(found, resolution);
    }
    g_array_sort(found, compare_numbers);
    return found;
}

/* The step of a timer, if the resolutions come from one; else 0. A digit is worth a power of ten.
 */
static double timer_step(const GArray *resolutions)
{
    for (guint i = 0; i < resolutions->len; i++)
        if (fabs(remainder(log10(DOUBLES(resolutions)[i]), 1)) > 1e-4)
            return median(DOUBLES(resolutions), resolutions->len);
    return 0;
}

/* Digits that are printed, but are always zero, tell nothing. 0 for what was not printed. */
static double last_digit(const CellData *cell, const GArray *resolutions, double used)
{
    if (!cell->series || cell->case_name || metric_info[cell->id].is_latency ||
        g_str_equal(cell->metric, metric_info[METRIC_LATENCY].name))
        return used;
    return resolutions->len ? fmax(DOUBLES(resolutions)[0], used) : 0;
}

/* As a share of the values. */
static double step_of(const CellData *cell, const Column *column, const GArray *values, double used)
{
    g_autoptr(GArray) resolutions = resolutions_of(cell, column);
    double digit = last_digit(cell, resolutions, used), tick = timer_step(resolutions);
    double middle = median(DOUBLES(values), values->len),
           noise = summarize(DOUBLES(values), values->len).sd;
    double step = fmax(step_between_ties(values), noise < digit / 2 ? digit : 0);
    /* Runs that a busy machine delayed by whole ticks do not make the timer finer. It is averaged
     * out only where the middle half of the runs spans more than two neighbouring readings. */
    if (values->len &&
        DOUBLES(values)[values->len * 3 / 4] - DOUBLES(values)[values->len / 4] < 2.5 * tick)
        step = fmax(step, tick);
    step /= middle;
    return isfinite(step) ? step : 0;
}

double steps_doubt(const CellData *cell, const Column *baseline, const Column *variant)
{
    if (cell->secondary)
        return 0;
    g_autoptr(GArray) before = sorted_values(baseline), after = sorted_values(variant);
    double used = fmin(last_digit_used(before), last_digit_used(after));
    /* A value is as likely to be anywhere within its step. */
    return hypot(step_of(cell, baseline, before, used), step_of(cell, variant, after, used)) /
           sqrt(12);
}
