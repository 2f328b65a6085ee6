#include "analysis/paired.h"

#include <math.h>

/* Below this, a disagreement between designs is no reason to doubt either. */
#define LEAST_DISAGREEMENT 0.02
#define AS_BUILT_SIGNIFICANCE 0.002
/* In median absolute deviations: about four standard deviations. */
#define OUTLIER_REACH 6.0

/* Of one program. Two copies of an interpreter were seen to differ by twice as much. */
#define PAGE_LUCK_SD 0.004

enum { LEAST_REPEATS = 3, LEAST_RESTARTS = 2, LEAST_CHECKS = 3 };

static bool is_relinked(const CellData *cell, const Column *column)
{
    return column && cell->series && strings_have(cell->series->relinked, column->variant);
}

typedef enum { BY_LAYOUT, BY_START } Grouping;

/* A round with no kept servers has a start of its own. */
static int group_of(const CellData *cell, guint index, Grouping grouping)
{
    Row row = ROW(cell, index);
    return grouping == BY_LAYOUT ? row.layout : row.start > 0 ? row.start : INT_MIN + (int)index;
}

static Total total_of(const Column *column, guint row)
{
    double weight = column && column->weights ? DOUBLES(column->weights)[row] : 1;
    return (Total){weight * (column ? VALUE(column, row) : 1), weight};
}

double pair_log_ratio(Pair pair, guint row)
{
    return log(VALUE(pair.variant, row) / (pair.baseline ? VALUE(pair.baseline, row) : 1));
}

GArray *pair_rows(Pair pair, RoundKind kind)
{
    GArray *rows = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < pair.cell->rows->len; i++)
        if (ROW(pair.cell, i).kind == kind && isfinite(pair_log_ratio(pair, i)))
            g_array_append_val(rows, i);
    return rows;
}

Totals pair_totals(Pair pair, guint row)
{
    return (Totals){total_of(pair.baseline, row), total_of(pair.variant, row)};
}

static GArray *log_ratios(Pair pair, RoundKind kind, RoundKind other_role, Grouping grouping)
{
    GArray *ratios = g_array_new(false, false, sizeof(Grouped));
    for (guint i = 0; i < pair.cell->rows->len; i++) {
        Row row = ROW(pair.cell, i);
        Grouped ratio = {group_of(pair.cell, i, grouping), pair_log_ratio(pair, i)};
        if ((row.kind == kind || row.kind == other_role) && isfinite(ratio.value))
            g_array_append_val(ratios, ratio);
    }
    return ratios;
}

#define GROUPED(array) ((Grouped *)(void *)(array)->data)

static int count_relinked(Pair pair)
{
    return is_relinked(pair.cell, pair.variant) +
           is_relinked(pair.cell, pair.baseline ? pair.baseline : pair.variant);
}

static bool has_starts(Pair pair)
{
    return pair.cell->rows->len && ROW(pair.cell, 0).start > 0;
}

/* Takes `ratios`. */
static GArray *means_of_groups(GArray *ratios)
{
    GArray *means = g_array_set_size(g_array_new(false, false, sizeof(double)), ratios->len);
    g_array_set_size(means, (guint)group_means(GROUPED(ratios), ratios->len, DOUBLES(means)));
    g_array_unref(ratios);
    return means;
}

static Grouping unit_of(Pair pair)
{
    return count_relinked(pair) ? BY_LAYOUT : BY_START;
}

GArray *pair_units(Pair pair, RoundKind kind)
{
    return means_of_groups(log_ratios(pair, kind, kind, unit_of(pair)));
}

/* In the order of pair_units, which gave `count` values. */
static Totals *totals_of_units(Pair pair, RoundKind kind, guint count)
{
    g_autoptr(GArray) indexes = pair_rows(pair, kind),
                      rows = g_array_new(false, false, sizeof(Grouped));
    Grouping unit = unit_of(pair);
    for (guint i = 0; i < indexes->len; i++) {
        guint row = g_array_index(indexes, guint, i);
        g_array_append_val(rows, ((Grouped){group_of(pair.cell, row, unit), row}));
    }
    groups_sort(GROUPED(rows), rows->len);
    Totals *units = g_new0(Totals, count + 1);
    for (guint i = 0, place = 0; i < rows->len; i++) {
        place += i && GROUPED(rows)[i].group != GROUPED(rows)[i - 1].group;
        totals_add(&units[place], pair_totals(pair, (guint)GROUPED(rows)[i].value));
    }
    return units;
}

PairedEstimate pair_estimate(Pair pair, RoundKind kind)
{
    g_autoptr(GArray) ratios = log_ratios(pair, kind, kind, BY_START),
                      units = pair_units(pair, kind),
                      starts = has_starts(pair) ? means_of_groups(g_array_copy(ratios)) : NULL;
    g_autofree Totals *totals = totals_of_units(pair, kind, units->len);
    return (PairedEstimate){.trimmed = estimate_trimmed(DOUBLES(units), units->len),
                            .mean = estimate_totals(totals, units->len),
                            .gap = estimate_trimming_gap(totals, DOUBLES(units), units->len),
                            .rounds = (int)ratios->len,
                            .layouts = count_relinked(pair) == 2 ? (int)units->len : 1,
                            .starts = starts ? (int)starts->len : 0,
                            .units = (int)units->len};
}

static double cpu_time_in(Pair pair, const Column *column, guint row)
{
    return row_value(pair.cell, column, row, METRIC_CPU_TIME) +
           fmax(0, row_value(pair.cell, column, row, METRIC_SERVER_CPU_TIME));
}

/* A plain round under lockstep has far more noise than the others.
 * A busy machine can make one of their runs take twice as long, but not use twice the CPU. */
static bool has_own_slow_run(Pair pair, guint row, double usual)
{
    double cpu = log(cpu_time_in(pair, pair.variant, row) / cpu_time_in(pair, pair.baseline, row));
    return fabs(pair_log_ratio(pair, row) - usual) > G_LN2 &&
           fabs(cpu - (pair.cell->higher_is_better ? -usual : usual)) > G_LN2;
}

double pair_mean_of_all(Pair pair, double usual)
{
    Totals all = {0};
    for (guint i = 0; i < pair.cell->rows->len; i++) {
        RoundKind kind = ROW(pair.cell, i).kind;
        if (isfinite(pair_log_ratio(pair, i)) &&
            (kind == ROUND_MEASURE || kind == ROUND_REPEAT ||
             (kind == ROUND_CHECK && pair.baseline && pair.cell->series &&
              has_own_slow_run(pair, i, usual))))
            totals_add(&all, pair_totals(pair, i));
    }
    return estimate_totals(&all, 1).value;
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

static Spread spread_if_known(GArray *ratios, int least_repeats)
{
    Spread spread = group_spread(GROUPED(ratios), ratios->len);
    return spread.repeats >= least_repeats ? spread : SPREAD_UNKNOWN;
}

static Spread spread_by(Pair pair, Grouping grouping)
{
    g_autoptr(GArray) ratios = log_ratios(pair, ROUND_MEASURE, ROUND_REPEAT, grouping);
    clip_outliers(ratios);
    return spread_if_known(ratios, LEAST_REPEATS);
}

Spread pair_unit_spread(Pair pair)
{
    return spread_by(pair, unit_of(pair));
}

Spread pair_start_spread(Pair pair)
{
    return spread_by(pair, BY_START);
}

/* One value for each start, in the group of its layout. Both lists have the same rounds. */
static GArray *starts_by_layout(const GArray *by_start, const GArray *by_layout)
{
    GArray *means = g_array_new(false, false, sizeof(Grouped));
    for (guint first = 0, i = 0; first < by_start->len; first = i) {
        double sum = 0;
        for (; i < by_start->len && GROUPED(by_start)[i].group == GROUPED(by_start)[first].group;
             i++)
            sum += GROUPED(by_start)[i].value;
        g_array_append_val(means, ((Grouped){GROUPED(by_layout)[first].group, sum / (i - first)}));
    }
    return means;
}

/* Rounds lie within starts, and those within layouts. What two starts on one layout differ by,
 * beyond the noise of their rounds, is the luck of a start. */
Luck pair_luck(Pair pair)
{
    g_autoptr(GArray) by_start = log_ratios(pair, ROUND_MEASURE, ROUND_REPEAT, BY_START),
                      by_layout = log_ratios(pair, ROUND_MEASURE, ROUND_REPEAT, BY_LAYOUT);
    clip_outliers(by_start);
    g_autoptr(GArray) starts = starts_by_layout(by_start, by_layout);
    double rounds_per_start = (double)by_start->len / starts->len;
    Spread within_starts = spread_if_known(by_start, LEAST_REPEATS),
           within_layouts =
               spread_if_known(starts, has_starts(pair) ? LEAST_RESTARTS : LEAST_REPEATS);
    Luck luck = {count_relinked(pair) == 2 ? within_layouts : SPREAD_UNKNOWN, within_starts};
    if (count_relinked(pair))
        luck.start = within_starts.repeats && within_layouts.repeats
                         ? spread_between(within_layouts, within_starts, rounds_per_start)
                         : SPREAD_UNKNOWN;
    return luck;
}

double pair_page_doubt(Pair pair)
{
    const CellData *cell = pair.cell;
    if (!cell->series || !pair.baseline || cell->id == METRIC_INSTRUCTIONS ||
        cell->id == METRIC_PEAK_MEMORY)
        return 0;
    int unmoved = strings_have(cell->series->unmoved, pair.baseline->variant) +
                  strings_have(cell->series->unmoved, pair.variant->variant);
    /* A number that never varies is no time. */
    return unmoved && pair_estimate(pair, ROUND_MEASURE).mean.error > 1e-12
               ? PAGE_LUCK_SD * sqrt(unmoved)
               : 0;
}

bool pair_differs_as_built(Pair pair)
{
    g_autoptr(GArray) built = log_ratios(pair, ROUND_AS_BUILT, ROUND_AS_BUILT, BY_START);
    if (!built->len)
        return false;
    g_autoptr(GArray) units = pair_units(pair, ROUND_MEASURE);
    Summary others = summarize(DOUBLES(units), units->len);
    double reach = fmax(LEAST_DISAGREEMENT,
                        estimate_half_width((Estimate){0, others.sd, (double)others.n - 1},
                                            1 - AS_BUILT_SIGNIFICANCE / MAX(1, pair.cell->cases)));
    guint above = 0, below = 0;
    for (guint i = 0; i < built->len; i++) {
        above += GROUPED(built)[i].value > fmax(others.max, others.mean + reach);
        below += GROUPED(built)[i].value < fmin(others.min, others.mean - reach);
    }
    return above == built->len || below == built->len;
}

bool pair_checks_disagree(Pair pair, double alpha)
{
    if (pair.cell->design != DESIGN_LOCKSTEP)
        return false;
    PairedEstimate sliced = pair_estimate(pair, ROUND_MEASURE),
                   plain = pair_estimate(pair, ROUND_CHECK);
    Estimate gap = estimate_difference(plain.trimmed, sliced.trimmed);
    return plain.units >= LEAST_CHECKS && fabs(gap.value) > LEAST_DISAGREEMENT &&
           estimate_p(gap) < alpha;
}
