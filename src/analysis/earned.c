#include "analysis/earned.h"

#include "analysis/long_runs.h"
#include "base/unit_table.h"
#include "stats/stopping.h"

#include <math.h>

/* At the first level, a gap between two estimates is a doubt. At the second, it is a fact. */
#define GAP_SUSPECT 0.05
#define GAP_SHOWN 0.005
#define SPAN_CONFIDENCE 0.95
/* An interval whose ends lie this many times apart, from so few units, tells nothing. */
#define EMPTY_SPAN 10.0
enum { FEW_UNITS = 5 };

/* Long rounds are doubted for a gap beyond both this size and this level, which the cases of a
 * suite share. */
#define LEAST_LONG_GAP 0.005
#define LONG_SUSPECT 0.01
/* A long start that takes over goes on until its change is this many times its error. */
#define SHARP_ENOUGH 25.0
/* For long starts in turn: the gap that no machine would make, and the SD to allow for its drift.
 */
#define SURE_GAP_IN_TURN 0.4
#define DRIFT_IN_TURN 0.05
/* Put-off work is measured once, and not beside the other variant's. */
#define PUT_OFF_ERROR 0.05
/* Rates that lie this close could be called the same. */
#define LEVEL_WITHIN 0.015
enum { LEAST_LONG_ROUNDS = 3 };

const char *const basis_names[] = {"trimmed-mean", "every-run", "long-start", "as-written",
                                   "with-put-off-work"};
const char *const doubt_names[] = {
    NULL,         "slow-runs",       "whole-runs",     "coarse",
    "as-built",   "long-start",      "as-written",     "put-off-work",
    "drifts",     "too-few",         "no-long-run",    "unfinished-work",
    "not-steady", "long-run-failed", "baseline-fails", "variant-fails"};

/* The interval is to take in `plainer`: its value alone, or its `whole` interval. That is a doubt
 * only if it lies outside the estimate's own interval. */
static void take_in(Earned *earned, Doubt doubt, Estimate plainer, bool whole)
{
    double reach = whole ? fmax(0, estimate_half_width(plainer, SPAN_CONFIDENCE)) : 0;
    if (!(fabs(plainer.value - earned->estimate.value) + reach >
          estimate_half_width(earned->estimate, SPAN_CONFIDENCE) + 1e-9))
        return;
    earned->least = fmin(earned->least, plainer.value - reach);
    earned->most = fmax(earned->most, plainer.value + reach);
    earned->doubt = doubt;
    earned->plainer = plainer.value;
}

/* The machine's noise falls on all variants alike, so what it does to the plain mean averages out.
 * A variant's own slow runs keep pulling it one way. */
static void count_every_run(Earned *earned, PairedEstimate paired)
{
    double p = fabs(paired.gap.value) > paired.trimmed.error + 1e-9 ? estimate_p(paired.gap) : 1;
    if (p < GAP_SHOWN) {
        earned->estimate = paired.mean;
        earned->basis = BASIS_EVERY_RUN;
    } else {
        take_in(earned, DOUBT_SLOW_RUNS, paired.mean, p < GAP_SUSPECT);
    }
}

/* Long rounds are sliced too, so the gap holds for their estimate as well. */
static void check_slices(Earned *earned, Pair pair, PairedEstimate paired)
{
    if (!pair_checks_disagree(pair, CHECKS_DISAGREE))
        return;
    Estimate whole = pair_estimate(pair, ROUND_CHECK).trimmed;
    whole.value +=
        earned->basis >= BASIS_LONG_START ? earned->estimate.value - paired.trimmed.value : 0;
    take_in(earned, DOUBT_WHOLE_RUNS, whole, true);
}

/* A generator that times itself with a coarse timer prints the same rate for runs of different
 * lengths. buildoff's own clock shows that. */
static void check_timer(Earned *earned, Pair pair, PairedEstimate paired)
{
    const CellData *cell = pair.cell;
    if (cell->id != METRIC_OWN || cell->case_name || !unit_is_rate(cell->unit) ||
        !(pair_uptime(pair) > 0) || !(fabs(earned->estimate.value) < LEVEL_WITHIN))
        return;
    Estimate took = pair_estimate_of(pair, METRIC_WALL_TIME);
    took.value = -took.value;
    if (estimate_p(took) < GAP_SHOWN && fabs(took.value) > 2 * LEVEL_WITHIN &&
        paired.trimmed.error < took.error / 4)
        take_in(earned, DOUBT_COARSE, took, true);
}

static Earned earn_by_short_runs(Pair pair, PairedEstimate paired)
{
    Earned earned = {.estimate = paired.trimmed, .least = NAN, .most = NAN, .plainer = NAN};
    count_every_run(&earned, paired);
    take_in(&earned, DOUBT_SLOW_RUNS,
            (Estimate){pair_mean_of_all(pair, paired.trimmed.value), NAN, NAN}, false);
    check_slices(&earned, pair, paired);
    return earned;
}

static Earned earn_without_long_runs(Pair pair, PairedEstimate paired)
{
    Earned earned = earn_by_short_runs(pair, paired);
    check_timer(&earned, pair, paired);
    if (pair_differs_as_built(pair))
        take_in(&earned, DOUBT_AS_BUILT,
                (Estimate){pair_estimate(pair, ROUND_AS_BUILT).mean.value,
                           paired.trimmed.error * sqrt(paired.units), paired.trimmed.df},
                true);
    return earned;
}

/* One long start has its own luck, so a gap counts only beyond that. Where the gap is more than
 * chance but its size is still open, as after one long stall, the interval spans both. */
static void weigh_long_runs(Earned *earned, Pair pair, PairedEstimate paired, LongEstimate longer)
{
    if (!longer.rounds)
        return;
    Estimate gap = estimate_difference(longer.estimate, earned->estimate);
    bool is_suspect =
        fabs(gap.value) >
        fmax(LEAST_LONG_GAP,
             estimate_half_width(longer.chance, 1 - LONG_SUSPECT / MAX(1, pair.cell->cases)));
    /* Memory that both keep adding to only drowns a difference that was there after equal work. */
    bool is_memory = pair.cell->id == METRIC_PEAK_MEMORY,
         is_diluted = is_memory && fabs(longer.estimate.value) < fabs(earned->estimate.value);
    if (is_suspect && !is_diluted && estimate_p(gap) < GAP_SHOWN &&
        longer.rounds >= LEAST_LONG_ROUNDS &&
        (!longer.in_turn || fabs(gap.value) > SURE_GAP_IN_TURN)) {
        /* The machine's speed may have changed between starts that came one after another. */
        longer.estimate.error = hypot(longer.estimate.error, longer.in_turn ? DRIFT_IN_TURN : 0);
        *earned = (Earned){.estimate = longer.estimate,
                           .least = NAN,
                           .most = NAN,
                           .plainer = NAN,
                           .basis = longer.is_start ? BASIS_LONG_START : BASIS_AS_WRITTEN};
        check_slices(earned, pair, paired);
        earned->wants_longer =
            !longer.is_start
                ? longer.rounds < STRETCHES
                : longer.estimate.error >
                      fmax(G_SQRT2 * longer.luck, fabs(longer.estimate.value) / SHARP_ENOUGH);
    } else if (is_suspect) {
        take_in(earned, longer.is_start ? DOUBT_LONG_START : DOUBT_AS_WRITTEN, longer.estimate,
                true);
        earned->wants_longer = longer.is_start || longer.rounds < 2 * STRETCHES;
    } else if (longer.is_start && !longer.in_turn) {
        /* It agrees, and so is one more start. A narrower interval may raise new doubts. */
        paired.trimmed =
            estimate_with_one_more(paired.trimmed, paired.units, longer.estimate.value);
        paired.mean = estimate_with_one_more(paired.mean, paired.units, longer.estimate.value);
        paired.units++;
        *earned = earn_without_long_runs(pair, paired);
    }
    g_autoptr(GArray) rows = pair_long_rows(pair, false);
    if (longer.is_start && !is_memory && pair_keeps_moving(pair, rows)) {
        earned->doubt = DOUBT_NOT_STEADY;
        earned->wants_longer = true;
    }
}

/* A change that one long start could owe to its luck stands out in several starts. */
static void weigh_extended_starts(Earned *earned, Estimate late)
{
    if (earned->basis != BASIS_LONG_START && !doubt_withholds(earned->doubt) &&
        estimate_p(estimate_difference(late, earned->estimate)) < GAP_SUSPECT)
        take_in(earned, DOUBT_LONG_START, late, true);
}

/* Put-off work is CPU time like any other. What it would do to a rate depends on whether a CPU is
 * free for it, so there it is only a doubt. So it is too where the long start has changed: a
 * backlog that has reached its limit is already paid for in the late runs. */
static void charge_put_off(Earned *earned, Pair pair)
{
    PutOff put_off = pair_put_off(pair);
    Estimate charged = earned->estimate;
    charged.value += pair.cell->higher_is_better ? -put_off.loss : put_off.loss;
    charged.error = hypot(charged.error, PUT_OFF_ERROR * put_off.loss);
    if (doubt_withholds(earned->doubt))
        return;
    if (put_off.loss != 0 && pair.cell->id == METRIC_SERVER_CPU_PER_OPERATION &&
        earned->basis != BASIS_LONG_START) {
        earned->estimate = charged;
        earned->least += put_off.loss;
        earned->most += put_off.loss;
        earned->basis = BASIS_WITH_PUT_OFF;
    } else if (put_off.loss != 0) {
        take_in(earned, DOUBT_PUT_OFF, charged, true);
    }
    /* Work that is left can only add to a loss that is shown. Where both have some, a rate is taken
     * to suffer alike, as from polling or from tidying that never ends. */
    Ratio ratio = earned_ratio(*earned, true);
    bool higher = pair.cell->higher_is_better, loses = higher ? ratio.high < 1 : ratio.low > 1,
         gains = higher ? ratio.low > 1 : ratio.high < 1;
    if (put_off.variant_unfinished == put_off.baseline_unfinished
            ? put_off.variant_unfinished && pair.cell->id == METRIC_SERVER_CPU_PER_OPERATION
            : !(put_off.variant_unfinished ? loses : gains))
        earned->doubt = DOUBT_UNFINISHED;
}

/* A build that does more in a fixed time has more data to work on next time. Where the cost of an
 * operation grows in step with the data, that hides half of a change. And a ratio that is moving
 * may go anywhere. So all that can be said is that two variants are level, if they stay so
 * throughout. */
static void allow_for_drift(Earned *earned, Pair pair)
{
    if (doubt_withholds(earned->doubt) || !pair_drifts(pair))
        return;
    Estimate doubled = earned->estimate;
    doubled.value *= 2;
    doubled.error *= 2;
    take_in(earned, DOUBT_DRIFTS, doubled, true);
    earned->least = fmin(earned->least, 0);
    earned->most = fmax(earned->most, 0);
    earned->doubt = DOUBT_DRIFTS;
}

Earned pair_earned_by_short_runs(Pair pair)
{
    return earn_by_short_runs(pair, pair_estimate(pair, ROUND_MEASURE));
}

Earned pair_earned(Pair pair)
{
    PairedEstimate paired = pair_estimate(pair, ROUND_MEASURE);
    Earned earned = earn_without_long_runs(pair, paired);
    LongEstimate longer = pair_long_estimate(pair, paired);
    weigh_long_runs(&earned, pair, paired, longer);
    weigh_extended_starts(&earned, pair_late_estimate(pair, paired, longer));
    allow_for_drift(&earned, pair);
    charge_put_off(&earned, pair);
    Ratio ratio = earned_ratio(earned, pair.cell->sequential);
    if (!isnan(ratio.p) && pair_lacks_long_run(pair))
        earned.doubt = DOUBT_NO_LONG_RUN;
    if (paired.units < FEW_UNITS && ratio.high > EMPTY_SPAN * ratio.low && ratio.p > GAP_SUSPECT)
        earned.doubt = DOUBT_FEW_UNITS;
    if (pair_long_run_failed(pair))
        earned.doubt = DOUBT_LONG_RUN_FAILED;
    return earned;
}

Ratio earned_ratio(Earned earned, bool sequential)
{
    Ratio ratio = stopping_ratio(earned.estimate, sequential);
    if (doubt_withholds(earned.doubt))
        return (Ratio){ratio.ratio, NAN, NAN, NAN};
    if (!isnan(ratio.low)) {
        ratio.low = fmin(ratio.low, exp(earned.least));
        ratio.high = fmax(ratio.high, exp(earned.most));
    }
    return ratio;
}

Estimate earned_with_doubts(Earned earned)
{
    Estimate estimate = earned.estimate;
    double reach = fmax(estimate.value - earned.least, earned.most - estimate.value),
           needed = reach / estimate_half_width((Estimate){0, 1, estimate.df}, SPAN_CONFIDENCE);
    estimate.error = needed > estimate.error ? needed : estimate.error;
    return estimate;
}
