#include "analysis/long_runs.h"

#include "stats/trend.h"

#include <math.h>

/* Less than these, over three quarters of the rounds, is no reason to withhold a verdict. The
 * machine moves a level far more than it does a ratio. */
#define NOTABLE_RATIO_TREND 0.03
#define NOTABLE_LEVEL_TREND 0.15
#define TREND_SIGNIFICANCE 0.005 /* for all the cases of a suite together */
#define SIGNIFICANCE_OF_CAUSE 0.05

/* Put-off work counts if it differs by all of these: in seconds, which the kernel counts in ticks;
 * as a share of the runs; and as a share of itself. */
#define NOTABLE_PUT_OFF_SECONDS 0.05
#define NOTABLE_PUT_OFF_SHARE 0.005
#define NOTABLE_PUT_OFF_CHANGE 0.25

enum { LEAST_FOR_OWN_ERROR = 3, LEAST_FOR_DRIFT = 8 };

#define INDEX(rows, i) g_array_index(rows, guint, i)

static double uptime_in(Pair pair, guint row)
{
    return fmin(
        row_value(pair.cell, pair.variant, row, METRIC_UPTIME),
        row_value(pair.cell, pair.baseline ? pair.baseline : pair.variant, row, METRIC_UPTIME));
}

double pair_uptime(Pair pair)
{
    double longest = NAN;
    for (guint row = 0; pair.cell->series && row < pair.cell->rows->len; row++)
        longest = fmax(longest, uptime_in(pair, row));
    return longest;
}

Estimate pair_estimate_of(Pair pair, MetricId metric)
{
    g_autoptr(GArray) rows = pair_rows(pair, ROUND_MEASURE);
    g_autofree double *logs = g_new(double, rows->len + 1);
    for (guint i = 0; pair.baseline && i < rows->len; i++)
        logs[i] = log(row_value(pair.cell, pair.variant, INDEX(rows, i), metric) /
                      row_value(pair.cell, pair.baseline, INDEX(rows, i), metric));
    return estimate_trimmed(logs, pair.baseline ? rows->len : 0);
}

GArray *pair_long_rows(Pair pair, bool late)
{
    g_autoptr(GArray) all = pair_rows(pair, ROUND_LONG);
    double longest = 0;
    int start = 0;
    bool is_closed = false;
    /* One that was interrupted serves only while there is no other. */
    for (guint i = 0; i < all->len; i++) {
        Row row = ROW(pair.cell, INDEX(all, i));
        bool closes = ROUND(pair.cell->series, row.round)->closes;
        if (closes == is_closed ? uptime_in(pair, INDEX(all, i)) > longest : closes) {
            longest = uptime_in(pair, INDEX(all, i));
            start = row.start;
            is_closed = closes;
        }
    }
    GArray *rows = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < all->len; i++)
        if (ROW(pair.cell, INDEX(all, i)).start == start &&
            (!late || !start || uptime_in(pair, INDEX(all, i)) > longest / 2))
            g_array_append_val(rows, INDEX(all, i));
    return rows;
}

static GArray *long_or_counted_rows(Pair pair)
{
    g_autoptr(GArray) rows = pair_long_rows(pair, false);
    return rows->len ? g_steal_pointer(&rows) : pair_rows(pair, ROUND_MEASURE);
}

static bool failed_in_long_round(Pair pair, const Column *column)
{
    for (guint row = 0; row < pair.cell->rows->len; row++) {
        const Sample *sample = row_sample(pair.cell, column, row);
        if (ROW(pair.cell, row).kind == ROUND_LONG && sample && sample->status != RUN_OK)
            return true;
    }
    return false;
}

bool pair_long_run_failed(Pair pair)
{
    if (!pair.cell->series || !pair.baseline || !failed_in_long_round(pair, pair.baseline))
        return false;
    g_autoptr(GArray) rows = pair_long_rows(pair, false);
    return !rows->len || !failed_in_long_round(pair, pair.variant);
}

bool pair_lacks_long_run(Pair pair)
{
    const Series *series = pair.cell->series;
    if (!series || !series->long_run_from || series->counted < series->long_run_from ||
        !pair.baseline)
        return false;
    for (guint i = 0; i < series->rounds->len; i++)
        if (series_is_long(series, ROUND(series, i)) &&
            (ROUND(series, i)->closes || !ROUND(series, i)->start))
            return false;
    return !(pair_uptime(pair) >= FAIR_UPTIME) && !failed_in_long_round(pair, pair.variant);
}

/* Adds up `rows` in at most STRETCHES blocks of neighbours, and returns how many. */
static guint add_up_blocks(Pair pair, const GArray *rows, Totals blocks[STRETCHES])
{
    guint count = MIN(rows->len, STRETCHES);
    memset(blocks, 0, STRETCHES * sizeof *blocks);
    for (guint i = 0; i < rows->len; i++)
        totals_add(&blocks[i * count / rows->len], pair_totals(pair, INDEX(rows, i)));
    return count;
}

/* The logs of the variant's values in `rows`, over the baseline's if there is one. */
static double *logs_in(Pair pair, const GArray *rows)
{
    double *logs = g_new(double, rows->len + 1);
    for (guint i = 0; i < rows->len; i++)
        logs[i] = pair_log_ratio(pair, INDEX(rows, i));
    return logs;
}

/* The SD of one round's log ratio, from the steps between neighbours. A stall or a slow stretch
 * makes only two large steps, which the median passes over. */
static double noise_between_neighbours(Pair pair, const GArray *rows)
{
    const double sds_in_median_step = 0.954;
    g_autofree double *steps = logs_in(pair, rows);
    for (guint i = 0; i + 1 < rows->len; i++)
        steps[i] = fabs(steps[i + 1] - steps[i]);
    return median(steps, rows->len - 1) / sds_in_median_step;
}

/* The SD that a start adds, where one of the short starts varies by `unit_sd`. If they had one
 * round each, only the long start shows how much of that is noise. Either way few rounds share a
 * start, so the luck is taken to be at least half of all. */
static double luck_of_a_start(Pair pair, double unit_sd)
{
    Spread spread = pair_start_spread(pair);
    if (spread.repeats)
        return fmax(unit_sd / 2, spread.between_sd);
    g_autoptr(GArray) rows = pair_long_rows(pair, false);
    return fmax(unit_sd / 2, sqrt(pow(unit_sd, 2) - pow(noise_between_neighbours(pair, rows), 2)));
}

/* Blocks that are shorter than the period of a snapshot differ widely, though the mean of several
 * periods is well known. So a long window slides over the last three quarters of the start. Over a
 * period, its means must pass the true one. Returns how far they get from `estimate`. */
static double reach_of_windows(Pair pair, double estimate)
{
    g_autoptr(GArray) rows = pair_long_rows(pair, false);
    guint first = rows->len / 4, length = (rows->len - first) / 2, step = length / 32 + 1;
    double reach = length < STRETCHES ? (double)INFINITY : 0;
    for (guint from = first; length && from + length <= rows->len; from += step) {
        Totals window = {0};
        for (guint i = from; i < from + length; i++)
            totals_add(&window, pair_totals(pair, INDEX(rows, i)));
        reach = fmax(reach, fabs(estimate_totals(&window, 1).value - estimate));
    }
    return reach;
}

LongEstimate pair_long_estimate(Pair pair, PairedEstimate paired)
{
    g_autoptr(GArray) rows = pair_long_rows(pair, true);
    if (!rows->len)
        return (LongEstimate){0};
    Row last = ROW(pair.cell, INDEX(rows, rows->len - 1));
    LongEstimate result = {.rounds = (int)rows->len,
                           .in_turn = ROUND(pair.cell->series, last.round)->in_turn,
                           .is_start = last.start > 0};
    Totals blocks[STRETCHES];
    guint count = add_up_blocks(pair, rows, blocks);
    Estimate own = estimate_totals(blocks, count);
    /* The other rounds show the noise of the machine, and the luck of a start. */
    double unit_sd = paired.trimmed.error * sqrt(paired.units),
           noise = paired.mean.error * sqrt((double)paired.rounds / rows->len);
    if (result.is_start)
        result.luck = result.in_turn ? unit_sd : luck_of_a_start(pair, unit_sd);
    bool has_own_error = count >= LEAST_FOR_OWN_ERROR;
    double own_noise = has_own_error ? noise_between_neighbours(pair, rows) / sqrt(rows->len) : 0,
           by_windows = result.is_start ? fmax(own_noise, reach_of_windows(pair, own.value) / 2)
                                        : (double)INFINITY;
    noise = fmax(noise, own_noise);
    if (by_windows < own.error)
        own = (Estimate){own.value, by_windows, 2 * own.df};
    result.chance =
        (Estimate){0, hypot(hypot(noise, result.luck), paired.trimmed.error), paired.trimmed.df};
    result.estimate = has_own_error ? (Estimate){own.value, hypot(own.error, result.luck), own.df}
                                    : (Estimate){own.value, result.chance.error, paired.trimmed.df};
    return result;
}

/* The spread of so few starts is poorly known, so it is taken to be at least what the short starts
 * lead one to expect. */
Estimate pair_late_estimate(Pair pair, PairedEstimate paired, LongEstimate longer)
{
    g_autoptr(GArray) rows = pair_rows(pair, ROUND_EXTENDED),
                      starts = g_array_new(false, false, sizeof(double));
    Totals start = {0};
    int rounds = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (!(uptime_in(pair, INDEX(rows, i)) > FAIR_UPTIME / 2))
            continue;
        totals_add(&start, pair_totals(pair, INDEX(rows, i)));
        rounds++;
        if (i + 1 == rows->len ||
            ROW(pair.cell, INDEX(rows, i + 1)).start != ROW(pair.cell, INDEX(rows, i)).start) {
            g_array_append_val(starts, (double){estimate_totals(&start, 1).value});
            start = (Totals){0};
        }
    }
    if (!starts->len)
        return (Estimate){NAN, NAN, NAN};
    double unit_sd = paired.trimmed.error * sqrt(paired.units),
           expected_sd = longer.rounds
                             ? hypot(longer.luck, unit_sd * sqrt((double)starts->len / rounds))
                             : unit_sd;
    if (longer.rounds && !longer.in_turn)
        g_array_append_val(starts, longer.estimate.value);
    Estimate late = estimate_mean(DOUBLES(starts), starts->len);
    return (Estimate){late.value, fmax(late.error, expected_sd / sqrt(starts->len)),
                      paired.trimmed.df};
}

static double trend_in(Pair pair, const GArray *rows)
{
    g_autofree double *logs = logs_in(pair, rows);
    return fabs(trend_of(logs, rows->len, TREND_SIGNIFICANCE / MAX(1, pair.cell->cases)));
}

/* A machine that grows busier slows a server too, but does not make it use more CPU time for an
 * operation. */
static bool level_keeps_moving(Pair pair, const Column *column, const GArray *rows)
{
    if (!(trend_in((Pair){pair.cell, NULL, column}, rows) > NOTABLE_LEVEL_TREND))
        return false;
    g_autofree double *costs = g_new(double, rows->len + 1);
    for (guint i = 0; i < rows->len; i++)
        costs[i] =
            log(row_value(pair.cell, column, INDEX(rows, i), METRIC_SERVER_CPU_PER_OPERATION));
    return !isfinite(summarize(costs, rows->len).mean) ||
           fabs(trend_of(costs, rows->len, SIGNIFICANCE_OF_CAUSE)) > NOTABLE_LEVEL_TREND / 2;
}

bool pair_keeps_moving(Pair pair, const GArray *rows)
{
    return pair.baseline && (trend_in(pair, rows) > NOTABLE_RATIO_TREND ||
                             level_keeps_moving(pair, pair.baseline, rows) ||
                             level_keeps_moving(pair, pair.variant, rows));
}

/* From the first quarter of `values` to the last, if the middle lies between. It frees them. */
static double change_over(double *values, guint count)
{
    guint quarter = count / 4;
    double first = median(values, quarter), last = median(values + count - quarter, quarter),
           middle = median(values + quarter, count - 2 * quarter);
    g_free(values);
    return (middle - first) * (last - middle) > 0 ? fabs(last - first) : 0;
}

/* It takes little evidence, since runs of a fixed time are suspect as soon as they keep their data.
 */
static bool level_moves_in_fixed_time(Pair pair, const Column *column, const GArray *rows)
{
    double *times = g_new(double, rows->len + 1);
    for (guint i = 0; i < rows->len; i++)
        times[i] = log(row_value(pair.cell, column, INDEX(rows, i), METRIC_WALL_TIME));
    double of_time = change_over(times, rows->len),
           of_level = change_over(logs_in((Pair){pair.cell, NULL, column}, rows), rows->len);
    return rows->len >= LEAST_FOR_DRIFT && of_level > NOTABLE_LEVEL_TREND && of_time < of_level / 2;
}

bool pair_drifts(Pair pair)
{
    const CellData *cell = pair.cell;
    if (!cell->series || !cell->series->keeps_state || !pair.baseline)
        return false;
    g_autoptr(GArray) rows = pair_rows(pair, ROUND_MEASURE);
    if (cell->case_name)
        return pair_keeps_moving(pair, rows);
    if (trend_in(pair, rows) > NOTABLE_RATIO_TREND)
        return true;
    return cell->id == METRIC_OWN && (level_moves_in_fixed_time(pair, pair.baseline, rows) ||
                                      level_moves_in_fixed_time(pair, pair.variant, rows));
}

/* Sums over the ends of starts. */
typedef struct {
    double put_off, in_runs; /* in seconds of what the metric counts */
    int ends;
    bool unfinished;
} Debt;

static Debt debt_of(Pair pair, const Column *column, const GArray *rows)
{
    Debt debt = {0};
    double cpu = 0, wall = 0;
    for (guint i = 0; i < rows->len; i++) {
        guint row = INDEX(rows, i);
        cpu += row_value(pair.cell, column, row, METRIC_SERVER_CPU_TIME);
        wall += row_value(pair.cell, column, row, METRIC_WALL_TIME);
        if (isnan(row_value(pair.cell, column, row, METRIC_PUT_OFF_TIME)))
            continue;
        debt.put_off += row_value(pair.cell, column, row, METRIC_PUT_OFF_TIME);
        debt.in_runs += row_value(pair.cell, column, row, METRIC_UPTIME);
        debt.unfinished |= row_value(pair.cell, column, row, METRIC_UNFINISHED) > 0;
        debt.ends++;
    }
    debt.in_runs *= pair.cell->id == METRIC_SERVER_CPU_PER_OPERATION ? cpu / wall : 1;
    return debt;
}

PutOff pair_put_off(Pair pair)
{
    const CellData *cell = pair.cell;
    if (!cell->series || !pair.baseline || cell->service ||
        !(cell->id == METRIC_OWN || cell->id == METRIC_SERVER_CPU_PER_OPERATION))
        return (PutOff){0};
    /* What a server does at every stop, however little it has served, weighs least in a long start.
     */
    g_autoptr(GArray) rows = long_or_counted_rows(pair);
    Debt before = debt_of(pair, pair.baseline, rows), after = debt_of(pair, pair.variant, rows);
    double old = before.put_off / before.in_runs, new = after.put_off / after.in_runs,
           change = fabs(new - old);
    bool counts =
        change > NOTABLE_PUT_OFF_SHARE && change > NOTABLE_PUT_OFF_CHANGE * fmax(old, new) &&
        change * fmin(before.in_runs, after.in_runs) > NOTABLE_PUT_OFF_SECONDS * sqrt(after.ends);
    return (PutOff){counts ? log1p(new) - log1p(old) : 0, before.unfinished, after.unfinished};
}

int pair_stretches(Pair pair, Stretch stretches[STRETCHES])
{
    g_autoptr(GArray) rows = long_or_counted_rows(pair);
    Totals blocks[STRETCHES];
    guint count = add_up_blocks(pair, rows, blocks);
    for (guint i = 0; i < rows->len; i++) {
        Totals block = blocks[i * count / rows->len];
        stretches[i * count / rows->len] = (Stretch){
            ROW(pair.cell, INDEX(rows, i)).kind == ROUND_LONG ? uptime_in(pair, INDEX(rows, i))
                                                              : i + 1,
            block.baseline.sum / block.baseline.weight, block.variant.sum / block.variant.weight};
    }
    return (int)count;
}
