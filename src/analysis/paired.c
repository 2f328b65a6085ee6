#include "analysis/paired.h"

#include <math.h>

/* Below this, a disagreement between designs is no reason to doubt either. */
#define LEAST_DISAGREEMENT 0.02
/* In median absolute deviations: about four standard deviations. */
#define OUTLIER_REACH 6.0

enum { LEAST_REPEATS = 3, LEAST_CHECKS = 3 };

static bool is_relinked(const CellData *cell, const Column *column)
{
    return column && cell->series && strings_have(cell->series->relinked, column->variant);
}

static GArray *log_ratios(Pair pair, Role role, Role other_role)
{
    GArray *ratios = g_array_new(false, false, sizeof(Grouped));
    for (guint i = 0; i < pair.cell->rows->len; i++) {
        Row row = ROW(pair.cell, i);
        Grouped ratio = {row.layout, log(VALUE(pair.variant, i) /
                                         (pair.baseline ? VALUE(pair.baseline, i) : 1))};
        if ((row.role == role || row.role == other_role) && isfinite(ratio.value))
            g_array_append_val(ratios, ratio);
    }
    return ratios;
}

#define GROUPED(array) ((Grouped *)(void *)(array)->data)

static GArray *reduce_to_units(Pair pair, GArray *ratios, int *layouts)
{
    GArray *units = g_array_set_size(g_array_new(false, false, sizeof(double)), ratios->len);
    int relinked = is_relinked(pair.cell, pair.variant) +
                   is_relinked(pair.cell, pair.baseline ? pair.baseline : pair.variant);
    guint groups = relinked ? (guint)group_means(GROUPED(ratios), ratios->len, DOUBLES(units)) : 1;
    *layouts = relinked == 2 ? (int)groups : 1;
    for (guint i = 0; !relinked && i < ratios->len; i++)
        DOUBLES(units)[i] = GROUPED(ratios)[i].value;
    return relinked ? g_array_set_size(units, groups) : units;
}

GArray *pair_units(Pair pair, Role role)
{
    g_autoptr(GArray) ratios = log_ratios(pair, role, role);
    return reduce_to_units(pair, ratios, &(int){0});
}

PairedEstimate pair_estimate(Pair pair, Role role)
{
    int layouts = 0;
    g_autoptr(GArray) ratios = log_ratios(pair, role, role),
                      units = reduce_to_units(pair, ratios, &layouts);
    return (PairedEstimate){estimate_trimmed(DOUBLES(units), units->len),
                            estimate_mean(DOUBLES(units), units->len), (int)ratios->len, layouts,
                            (int)units->len};
}

static void clip_outliers(GArray *ratios)
{
    g_autofree double *values = g_new(double, ratios->len + 1);
    for (guint i = 0; i < ratios->len; i++)
        values[i] = GROUPED(ratios)[i].value;
    double centre = median(values, ratios->len);
    for (guint i = 0; i < ratios->len; i++)
        values[i] = fabs(values[i] - centre);
    double reach = OUTLIER_REACH * median(values, ratios->len);
    for (guint i = 0; reach > 0 && i < ratios->len; i++)
        GROUPED(ratios)[i].value = CLAMP(GROUPED(ratios)[i].value, centre - reach, centre + reach);
}

Spread pair_layout_luck(Pair pair)
{
    const Spread unknown = {NAN, NAN, NAN, 0};
    if (!is_relinked(pair.cell, pair.baseline) || !is_relinked(pair.cell, pair.variant))
        return unknown;
    g_autoptr(GArray) ratios = log_ratios(pair, ROLE_MEASURE, ROLE_REPEAT);
    clip_outliers(ratios);
    Spread spread = group_spread(GROUPED(ratios), ratios->len);
    return spread.repeats >= LEAST_REPEATS ? spread : unknown;
}

bool pair_checks_disagree(Pair pair, double alpha)
{
    PairedEstimate sliced = pair_estimate(pair, ROLE_MEASURE),
                   plain = pair_estimate(pair, ROLE_CHECK);
    Estimate gap = {plain.trimmed.value - sliced.trimmed.value,
                    hypot(plain.trimmed.error, sliced.trimmed.error),
                    fmin(plain.trimmed.df, sliced.trimmed.df)};
    return plain.units >= LEAST_CHECKS && fabs(gap.value) > LEAST_DISAGREEMENT &&
           estimate_p(gap) < alpha;
}
