#include "history/trial_policy.h"

#include "analysis/collect.h"
#include "base/progress.h"
#include "stats/stopping.h"

#include <math.h>

#define SURE_CONFIDENCE 0.9995

enum { LEAST_ROUNDS = 4, LEAST_UNITS = 6, MOST_HALVING_ROUNDS = 30 };

Pair trial_pair(const TrialRounds *rounds, const Span *span, const CellData *data)
{
    return (Pair){
        data, FIND(data->columns, variant, g_hash_table_lookup(rounds->names, span->from->code)),
        FIND(data->columns, variant, g_hash_table_lookup(rounds->names, span->to->code))};
}

static bool span_is_settled(const TrialRounds *rounds, const Span *span, const CellData *data)
{
    Pair pair = trial_pair(rounds, span, data);
    PairedEstimate estimate = pair_estimate(pair, ROLE_MEASURE);
    if (span->aim == AIM_NONE || (data->case_name && !estimate.rounds))
        return true;
    double size = fabs(estimate.trimmed.value),
           reach = log(stopping_ratio(estimate.trimmed, true).high) - estimate.trimmed.value,
           sure_reach = estimate_half_width(estimate.trimmed, SURE_CONFIDENCE);
    bool flat = size + reach <= log1p(rounds->settings.margin),
         moved = size > sure_reach && reach <= size / (span->aim == AIM_CONFIRM ? 4 : 2.5);
    return (estimate.units >= LEAST_UNITS || data->series->simulated) &&
           (flat || moved || reach <= rounds->settings.precision) &&
           !pair_checks_disagree(pair, CHECKS_SUSPECT);
}

/* A wrong turn can be put right, so this is content with little. */
static bool halves_differ(const TrialRounds *rounds, const CellData *data)
{
    const Track *track = rounds->trial->track;
    if (g_strcmp0(data->case_name, track->case_name) != 0 ||
        !g_str_equal(data->metric, track->metric))
        return true;
    Ratio halves[2];
    for (guint i = 0; i < G_N_ELEMENTS(halves); i++)
        halves[i] = ratio_from_log(
            pair_estimate(trial_pair(rounds, AT(rounds->trial->spans, i), data), ROLE_MEASURE)
                .trimmed,
            0.95);
    return halves[0].low > halves[1].high || halves[1].low > halves[0].high ||
           data->series->counted >= MOST_HALVING_ROUNDS;
}

static bool is_halving(const TrialRounds *rounds)
{
    return AT(rounds->trial->spans, 0)->aim == AIM_HALVE;
}

static bool is_settled(const TrialRounds *rounds, const Series *series)
{
    const Settings *settings = &rounds->settings;
    if (settings->rounds != AUTOMATIC)
        return series->counted >= settings->rounds;
    if (series->relinked->len && settings->layouts > 1 &&
        series->counted >= FAIR_ROUNDS * settings->layouts)
        return true;
    if (is_halving(rounds) || series->simulated ? series->counted < LEAST_ROUNDS
                                                : !stopping_is_look(series->counted))
        return false;
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    EACH (const CellData, data, dataset->cells) {
        if (is_halving(rounds) && !halves_differ(rounds, data))
            return false;
        EACH (const Span, span, rounds->trial->spans)
            if (!is_halving(rounds) && !span_is_settled(rounds, span, data))
                return false;
    }
    return true;
}

static void review(void *data, const CellStateList *cells, CellState *latest)
{
    TrialRounds *rounds = data;
    const Series *series = latest->series;
    double seconds = 0;
    bool failed = false;
    EACH (const CellState, cell, cells) {
        seconds += cell->series->seconds;
        for (guint i = 0; i < cell->series->variants->len; i++)
            failed |= cell->out[i];
    }
    int least = AT(rounds->trial->spans, 0)->aim == AIM_CONFIRM ? FAIR_ROUNDS : LEAST_ROUNDS;
    latest->done = failed || is_settled(rounds, series);
    if (!latest->done && seconds >= rounds->trial->seconds && series->counted >= least)
        latest->done = rounds->ran_out = true;
}

static void announce(void *data, const CellStateList *cells, const CellState *next)
{
    progress(PROGRESS_STATUS, "%s: round %d", ((const TrialRounds *)data)->doing,
             next->series->counted + 1);
}

Policy trial_policy(TrialRounds *rounds)
{
    return (Policy){rounds, review, announce, NULL, rounds->settings.rounds, is_halving(rounds)};
}
