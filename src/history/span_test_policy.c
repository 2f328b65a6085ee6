#include "history/span_test_policy.h"

#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "analysis/long_runs.h"
#include "base/progress.h"
#include "schedule/long_runs.h"
#include "stats/stopping.h"

#include <math.h>

#define SURE_CONFIDENCE 0.9995

/* Every later test gets that uptime, whatever its share of the budget. */
#define MOST_NEEDED_UPTIME 30.0

enum { LEAST_ROUNDS = 4, LEAST_UNITS = 6 };

static Pair test_pair(const SpanTestRounds *rounds, const Span *span, const CellData *data)
{
    return (Pair){
        data, FIND(data->columns, variant, g_hash_table_lookup(rounds->names, span->from->code)),
        FIND(data->columns, variant, g_hash_table_lookup(rounds->names, span->to->code))};
}

static Estimate estimate_of(const SpanTestRounds *rounds, guint span, const CellData *data)
{
    return earned_with_doubts(
        pair_earned_by_short_runs(test_pair(rounds, AT(rounds->test->spans, span), data)));
}

/* A screening may leave twice the margin open, since what stands out of it is tried again. */
static bool span_is_settled(const SpanTestRounds *rounds, const Span *span, const CellData *data)
{
    Pair pair = test_pair(rounds, span, data);
    PairedEstimate estimate = pair_estimate(pair, ROUND_MEASURE);
    if (span->aim == AIM_NONE || (data->case_name && !estimate.rounds))
        return true;
    Estimate change = earned_with_doubts(pair_earned_by_short_runs(pair));
    bool confirms = span->aim == AIM_CONFIRM;
    double size = fabs(change.value), reach = log(stopping_ratio(change, true).high) - change.value,
           sure_reach = estimate_half_width(change, SURE_CONFIDENCE);
    bool flat = size + reach <= (confirms ? 1 : 2) * log1p(rounds->settings.margin),
         moved = size > sure_reach && reach <= size / (confirms ? 3 : 2);
    return (estimate.units >= LEAST_UNITS || data->series->simulated) &&
           (flat || moved || reach <= rounds->settings.precision) &&
           !pair_checks_disagree(pair, CHECKS_SUSPECT);
}

/* It has shown again, or is at most half of what it seemed. */
static bool retry_is_settled(const SpanTestRounds *rounds, const CellData *data)
{
    double seemed = log(rounds->test->lead->ratio.ratio);
    Estimate again = estimate_of(rounds, 0, data);
    double size = seemed > 0 ? again.value : -again.value;
    return size > estimate_half_width(again, 0.99) ||
           size + estimate_half_width(again, 0.9) <
               fmax(fabs(seemed) / 2, log1p(rounds->settings.margin));
}

/* A wrong turn can be put right, so this is content with little. */
static bool halves_differ(const SpanTestRounds *rounds, const CellData *data)
{
    Estimate earlier = estimate_of(rounds, 0, data), later = estimate_of(rounds, 1, data);
    return fabs(earlier.value - later.value) >
           estimate_half_width(earlier, 0.95) + estimate_half_width(later, 0.95);
}

static Aim aim_of(const SpanTestRounds *rounds)
{
    return AT(rounds->test->spans, 0)->aim;
}

static bool track_is_settled(const SpanTestRounds *rounds, const CellData *data)
{
    const Change *lead = rounds->test->lead;
    if (lead)
        return g_strcmp0(data->case_name, lead->track->case_name) != 0 ||
               !g_str_equal(data->metric, lead->track->metric) ||
               (aim_of(rounds) == AIM_HALVE ? halves_differ : retry_is_settled)(rounds, data);
    EACH (const Span, span, rounds->test->spans)
        if (!span_is_settled(rounds, span, data))
            return false;
    return true;
}

static int least_rounds(const SpanTestRounds *rounds)
{
    return aim_of(rounds) == AIM_CONFIRM || rounds->need->is_needed ? FAIR_ROUNDS : LEAST_ROUNDS;
}

static bool is_settled(const SpanTestRounds *rounds, const Series *series)
{
    const Settings *settings = &rounds->settings;
    if (settings->rounds != AUTOMATIC)
        return series->counted >= MAX(settings->rounds, least_rounds(rounds));
    if (series->relinked->len && settings->layouts > 1 &&
        series->counted >= FAIR_ROUNDS * settings->layouts)
        return true;
    if (aim_of(rounds) == AIM_HALVE && rounds->need->is_needed)
        return series->counted >= least_rounds(rounds);
    if (aim_of(rounds) == AIM_HALVE || series->simulated ? series->counted < LEAST_ROUNDS
                                                         : !stopping_is_look(series->counted))
        return false;
    if (aim_of(rounds) != AIM_HALVE && !series_has_seen_enough(series, settings->budget))
        return false;
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    EACH (const CellData, data, dataset->cells)
        if (!track_is_settled(rounds, data))
            return false;
    return true;
}

static void review(void *data, const CellStateList *cells, CellState *latest)
{
    SpanTestRounds *rounds = data;
    const Series *series = latest->series;
    bool failed = false;
    EACH (const CellState, cell, cells) {
        for (guint i = 0; i < cell->series->variants->len; i++)
            failed |= cell->out[i];
    }
    latest->done = failed || is_settled(rounds, series);
    if (!latest->done && long_runs_leave(cells, &rounds->settings) <= 0 &&
        series->counted >= least_rounds(rounds))
        latest->done = rounds->ran_out = true;
}

static void announce(void *data, const CellStateList *cells, const CellState *next)
{
    progress(PROGRESS_STATUS, "%s: round %d", ((const SpanTestRounds *)data)->doing,
             next->series->counted + 1);
}

Policy span_test_policy(SpanTestRounds *rounds)
{
    rounds->settings.uptime = fmax(rounds->settings.uptime, rounds->need->uptime);
    rounds->settings.budget = fmax(rounds->test->seconds, 1e-3);
    return (Policy){rounds,
                    review,
                    announce,
                    NULL,
                    rounds->settings.rounds,
                    aim_of(rounds) == AIM_HALVE && !rounds->need->is_needed,
                    &rounds->settings};
}

static const Track *track_of(Timeline *timeline, const CellData *data)
{
    return timeline_track(timeline,
                          (Track){data->label, NULL, data->workload, data->params, data->case_name,
                                  data->metric, data->unit, data->higher_is_better});
}

void span_test_read(const SpanTestRounds *rounds, const Series *series, Timeline *timeline)
{
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    EACH (const Span, span, rounds->test->spans) {
        Commit *const ends[] = {span->from, span->to};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
            int position =
                strings_index(series->variants, g_hash_table_lookup(rounds->names, ends[i]->code));
            if (!ends[i]->problem)
                ends[i]->problem =
                    arena_take_text(timeline->arena, series_failure(series, position));
        }
        EACH (const CellData, data, dataset->cells) {
            Pair pair = test_pair(rounds, span, data);
            Basis basis = pair_earned(pair).basis;
            if (basis >= BASIS_LONG_START && !rounds->need->is_needed)
                *rounds->need =
                    (LongNeed){true, basis == BASIS_AS_WRITTEN
                                         ? 0
                                         : fmin(fmax(0, pair_uptime(pair)), MOST_NEEDED_UPTIME)};
            Ratio ratio = analyse_pair(pair);
            if (ratio.ratio > 0)
                list_add(span->changes,
                         timeline_keep(timeline, (Change){.track = track_of(timeline, data),
                                                          .ratio = ratio}));
        }
    }
}
