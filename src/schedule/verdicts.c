#include "schedule/verdicts.h"

#include "analysis/collect.h"
#include "analysis/earned.h"
#include "analysis/findings.h"
#include "analysis/gate.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/units.h"
#include "schedule/long_runs.h"
#include "stats/stopping.h"

#include <math.h>

#define COUNTS_CONFIDENCE 0.9995
#define OUTLOOK_SHARE 0.005
/* Of an interval's ends; the first rounds give wider ones, which say nothing. */
#define MOST_SHOWN_SPAN 3.0
enum { LEAST_COUNTS = 3 };

static double seconds_left(const Verdicts *verdicts, const CellStateList *cells)
{
    return long_runs_leave(cells, &verdicts->settings);
}

static double seconds_per_round(const Series *series)
{
    return series->seconds / MAX(1, series->rounds->len);
}

/* Among the many comparisons of a suite, a small change needs more than a narrow interval. */
static bool would_be_unclear(Estimate estimate, const Settings *settings, double tests)
{
    Ratio ratio = stopping_ratio(estimate, true);
    return !(ratio.low >= 1 - settings->margin && ratio.high <= 1 + settings->margin) &&
           !(ratio.p * tests < SIGNIFICANCE) && settings->margin > settings->precision;
}

static bool pair_is_settled(Pair pair, const Settings *settings, double tests)
{
    PairedEstimate estimate = pair_estimate(pair, ROUND_MEASURE);
    if (pair.cell->case_name && !estimate.rounds) /* one side lacks it */
        return true;
    Estimate change = earned_with_doubts(pair_earned_by_short_runs(pair));
    /* Counts hardly vary, and are slow to get. */
    if (pair.cell->series->simulated && estimate.units >= LEAST_COUNTS &&
        estimate_half_width(change, COUNTS_CONFIDENCE) <= settings->precision)
        return true;
    if (settings->limit >= 0) {
        bool higher = pair.cell->higher_is_better;
        Estimate loss = change;
        loss.value *= higher ? -1 : 1;
        return stopping_is_on_one_side(loss, estimate.units, gate_edge(settings->limit, higher),
                                       tests) &&
               !pair_checks_disagree(pair, CHECKS_SUSPECT);
    }
    return stopping_is_settled(change, estimate.units,
                               (Goal){settings->precision, settings->margin}) &&
           !(pair.cell->case_name && would_be_unclear(change, settings, tests)) &&
           !pair_checks_disagree(pair, CHECKS_SUSPECT);
}

static bool case_is_settled(const Verdicts *verdicts, const CellData *data,
                            const VariantResultList *running, double tests)
{
    if (running->len == 1) {
        Pair alone = {data, NULL, FIND(data->columns, variant, AT(running, 0)->name)};
        return !verdicts->times_one_alone ||
               estimate_half_width(pair_estimate(alone, ROUND_MEASURE).trimmed, 0.95) <=
                   verdicts->settings.precision;
    }
    Settings settings = verdicts->settings;
    if (verdicts->guards && strings_have(verdicts->guards, data->workload))
        settings.limit = verdicts->max_loss;
    EACH (const VariantResult, variant, running)
        EACH (const VariantResult, other, running)
            if (question_compares(verdicts->question, running, variant, other) &&
                !pair_is_settled((Pair){data, FIND(data->columns, variant, other->name),
                                        FIND(data->columns, variant, variant->name)},
                                 &settings, tests))
                return false;
    return true;
}

/* A run that gives no result is a bad one, so each variant needs a case that it has. */
static bool all_can_run(const CellState *cell, const Dataset *dataset, const Strings *open)
{
    for (guint i = 0; i < cell->series->variants->len; i++) {
        bool can = cell->out[i];
        EACH (const CellData, data, dataset->cells)
            can = can ||
                  (strings_have(open, data->case_name) &&
                   pair_estimate((Pair){data, NULL, AT(data->columns, i)}, ROUND_MEASURE).rounds);
        if (!can)
            return false;
    }
    return true;
}

static VariantResultList *running_in(const Verdicts *verdicts, const CellState *cell)
{
    VariantResultList *running = list_new();
    EACH (const char, name, cell->series->variants)
        if (!cell->out[name_index])
            list_add(running, FIND(verdicts->store->session->variants, name, name));
    return running;
}

/* Narrows a suite to what is not. */
static bool is_settled(const Verdicts *verdicts, CellState *cell)
{
    g_autoptr(Dataset) dataset = dataset_from_series(cell->series);
    g_autoptr(VariantResultList) running = running_in(verdicts, cell);
    double tests = (double)dataset->cells->len * (running->len - 1) * (cell->series->verdicts + 1);
    g_autoptr(Strings) open = list_new();
    bool settled = true, needs_all = false;
    EACH (const CellData, data, dataset->cells) {
        needs_all |= !data->case_name || data->differs_alone;
        if (case_is_settled(verdicts, data, running, tests))
            continue;
        settled = false;
        if (data->case_name && !list_has(open, data->case_name))
            list_add(open, data->case_name);
    }
    cell->open_cases = NULL;
    if (!settled && !needs_all && all_can_run(cell, dataset, open))
        cell->open_cases = arena_take_list(verdicts->store->results->arena, g_steal_pointer(&open));
    return settled;
}

static bool is_look(const Series *series)
{
    return stopping_is_look(series->counted) || series->counted == series->counted_at_verdict ||
           (series->simulated && series->counted == LEAST_COUNTS);
}

/* Why the cell needs no more rounds, or NULL. */
static const char *reason_to_end(const Verdicts *verdicts, const CellStateList *cells,
                                 CellState *cell)
{
    const Series *series = cell->series;
    int rounds = verdicts->settings.rounds, layouts = verdicts->settings.layouts, running = 0;
    for (guint i = 0; i < series->variants->len; i++)
        running += !cell->out[i];
    if (!running)
        return "every run fails";
    if (!series->counted) {
        cell->open_cases = NULL; /* a change of design has dropped what was settled */
        return NULL;
    }
    if (rounds != AUTOMATIC
            ? series->counted >= rounds
            : is_look(series) && is_settled(verdicts, cell) &&
                  (running == 1 || series_has_seen_enough(
                                       series, settings_budget(&verdicts->settings) / cells->len)))
        return rounds != AUTOMATIC ? "done" : "settled";
    if (rounds == AUTOMATIC && series->relinked->len && layouts > 1 &&
        series->counted >= FAIR_ROUNDS * layouts)
        return "only more layouts would tell more";
    if (seconds_per_round(series) > seconds_left(verdicts, cells) ||
        (verdicts->patience > 0 && series->seconds >= verdicts->patience &&
         series->counted >= FAIR_ROUNDS))
        return "out of time";
    return NULL;
}

static void review(void *data, const CellStateList *cells, CellState *cell)
{
    const Verdicts *verdicts = data;
    const char *reason = reason_to_end(verdicts, cells, cell);
    if (!reason)
        return;
    cell->done = true;
    int counted = cell->series->counted, asked = verdicts->settings.rounds;
    store_note_verdict(verdicts->store, cell->series, asked == AUTOMATIC);
    progress(PROGRESS_STEP, "%s: %s after %d round%s", cell->label, reason, counted,
             plural(counted));
    if (counted < asked && g_str_equal(reason, "out of time"))
        store_add_note(verdicts->store, "budget",
                       "The budget ran out after %d of the %d rounds of %s.", counted, asked,
                       cell->label);
}

static double seconds_needed(const Verdicts *verdicts, const Series *series)
{
    if (verdicts->settings.rounds != AUTOMATIC)
        return series->seconds / MAX(1, series->counted) *
               (verdicts->settings.rounds - series->counted);
    return verdicts->patience > 0
               ? fmax(verdicts->patience - series->seconds,
                      seconds_per_round(series) * (FAIR_ROUNDS - series->counted))
               : (double)INFINITY;
}

static char *describe_widest(const Verdicts *verdicts, const CellState *cell)
{
    g_autoptr(Dataset) dataset = dataset_from_series(cell->series);
    g_autoptr(VariantResultList) running = running_in(verdicts, cell);
    Ratio widest = {1, 1, 1, NAN};
    const char *name = NULL;
    EACH (const CellData, data, dataset->cells) {
        EACH (const VariantResult, variant, running) {
            EACH (const VariantResult, other, running) {
                if (!question_compares(verdicts->question, running, variant, other))
                    continue;
                Pair pair = {data, FIND(data->columns, variant, other->name),
                             FIND(data->columns, variant, variant->name)};
                Ratio ratio = earned_ratio(pair_earned_by_short_runs(pair),
                                           verdicts->settings.rounds == AUTOMATIC);
                if (ratio.high / ratio.low < MOST_SHOWN_SPAN &&
                    ratio.high / ratio.low >= widest.high / widest.low) {
                    widest = ratio;
                    name = variant->name;
                }
            }
        }
    }
    return name ? g_strdup_printf("; %s to %s for %s", format_change(widest.low).text,
                                  format_change(widest.high).text, name)
                : NULL;
}

/* The widest interval of the cell. It is worked out only so often that this costs next to nothing.
 */
static const char *outlook_of(Verdicts *verdicts, const CellState *cell)
{
    double started = seconds_now();
    if (started >= verdicts->outlook_due) {
        g_autofree char *widest = describe_widest(verdicts, cell);
        g_strlcpy(verdicts->outlook, widest ? widest : "", sizeof verdicts->outlook);
        verdicts->outlook_cell = cell;
        verdicts->outlook_due = started + (seconds_now() - started) / OUTLOOK_SHARE;
    }
    return verdicts->outlook_cell == cell ? verdicts->outlook : "";
}

static void announce(void *data, const CellStateList *cells, const CellState *next)
{
    Verdicts *verdicts = data;
    double needed = 0;
    EACH (const CellState, cell, cells)
        needed += cell->done ? 0 : seconds_needed(verdicts, cell->series);
    progress(PROGRESS_STATUS, "measuring %s: round %d, %s %s left%s", next->label,
             next->series->counted + 1,
             verdicts->settings.rounds == AUTOMATIC ? "at most" : "about",
             format_duration(fmax(0, fmin(seconds_left(verdicts, cells), needed))).text,
             outlook_of(verdicts, next));
}

static double rounds_left(void *data, const CellStateList *cells, const CellState *cell)
{
    const Verdicts *verdicts = data;
    const Series *series = cell->series;
    if (verdicts->settings.rounds != AUTOMATIC)
        return verdicts->settings.rounds - series->counted;
    return fmin(seconds_left(verdicts, cells) / cells->len,
                verdicts->patience > 0 ? verdicts->patience - series->seconds : (double)INFINITY) /
           seconds_per_round(series);
}

Policy verdicts_policy(Verdicts *verdicts)
{
    return (Policy){
        verdicts,           review, announce, rounds_left, verdicts->settings.rounds, false,
        &verdicts->settings};
}
