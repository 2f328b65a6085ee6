#include "tune/race.h"

#include "analysis/collect.h"
#include "analysis/gate.h"
#include "analysis/paired.h"
#include "base/progress.h"
#include "model/judge.h"

#include <math.h>

#define DROP_CONFIDENCE 0.9
/* That a harmless build is taken for a harmful one, at most. The final rounds are the strict test.
 */
#define FALSE_ALARM 0.2
#define SETTLED_ERROR 0.002
enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 20, MOST_FAILURES = 2 };

/* How one variant did in each of the rounds that all cells have had. */
typedef struct {
    double rounds[MOST_ROUNDS]; /* NaN where it failed or did not run */
    int count, failures;
} Scores;

static int shared_rounds(const SeriesList *all)
{
    int rounds = MOST_ROUNDS;
    EACH (const Series, series, all)
        rounds = MIN(rounds, series->counted);
    return rounds;
}

/* Counted from the end, since a cell loses its earlier rounds when its design changes. */
static Scores scores_of(const SeriesList *all, int position)
{
    Scores scores = {.count = shared_rounds(all)};
    bool failed[MOST_ROUNDS] = {false};
    EACH (const Series, series, all) {
        /* Of a suite's cases, only the workload's own metric has a mean. */
        MetricId metric =
            series->samples->len && metrics_any(sample_metrics(SAMPLE(series, 0), true))
                ? METRIC_OWN
                : metrics_first(series->judged);
        int left = scores.count, sign = metric == METRIC_OWN && series->higher_is_better ? 1 : -1;
        for (guint i = series->rounds->len; left > 0 && i-- > 0;) {
            if (!series_counts(series, ROUND(series, i)))
                continue;
            const Sample *sample = series_sample(series, ROUND(series, i), position);
            double value = sample ? sample_get(sample, metric) : (double)NAN;
            scores.rounds[--left] += log(value) * sign / all->len;
            failed[left] |= sample && sample->status != RUN_OK;
        }
    }
    for (int round = 0; round < scores.count; round++)
        scores.failures += failed[round];
    return scores;
}

static Estimate gain_over(const Scores *scores, const Scores *other)
{
    double gains[MOST_ROUNDS];
    size_t count = 0;
    for (int round = 0; round < scores->count; round++)
        if (isfinite(scores->rounds[round] - other->rounds[round]))
            gains[count++] = scores->rounds[round] - other->rounds[round];
    return estimate_trimmed(gains, count);
}

Estimate race_gain(const SeriesList *series, int position)
{
    Scores own = scores_of(series, position), first = scores_of(series, 0);
    return position && own.failures >= MOST_FAILURES ? (Estimate){NAN, NAN, NAN}
                                                     : gain_over(&own, &first);
}

Strings *race_harm(const SeriesList *all, double max_loss)
{
    Strings *harmed = strings_new();
    EACH (const Series, series, all) {
        g_autoptr(Dataset) dataset = dataset_from_series(series);
        g_autofree char *failure = series_failure(series, 1);
        bool harms =
            failure || series_fails_alone(series, AT(series->variants, 1), AT(series->variants, 0));
        EACH (const CellData, data, dataset->cells) {
            Estimate change =
                pair_estimate((Pair){data, AT(data->columns, 0), AT(data->columns, 1)},
                              ROUND_MEASURE)
                    .trimmed;
            double doubt =
                estimate_half_width(change, 1 - 2 * FALSE_ALARM / all->len / dataset->cells->len);
            harms |= change.value * (data->higher_is_better ? -1 : 1) - doubt >
                     gate_edge(max_loss, data->higher_is_better);
        }
        if (harms)
            strings_include(harmed, series->workload);
    }
    return harmed;
}

static bool is_decided(const Race *race, const Scores *scores, int count, int position)
{
    Estimate own = gain_over(&scores[position], scores);
    bool decided = scores[position].failures >= MOST_FAILURES || own.error < SETTLED_ERROR ||
                   fabs(own.value) > 3 * estimate_half_width(own, DROP_CONFIDENCE);
    for (int other = 0; race->drop_losers && other < count; other++) {
        Estimate gain = gain_over(&scores[position], &scores[other]);
        /* Behind another candidate it may still help beside that one, unless it is far behind. */
        decided |= gain.value + estimate_half_width(gain, DROP_CONFIDENCE) < (other ? -0.1 : 0);
    }
    return decided;
}

static int count_running(const CellStateList *cells)
{
    int running = 0;
    for (guint i = 0; i < AT(cells, 0)->series->variants->len; i++) {
        bool out = false;
        EACH (const CellState, cell, cells)
            out |= cell->out[i];
        EACH (const CellState, cell, cells)
            cell->out[i] = out;
        running += !out;
    }
    return running;
}

/* All cells go on together, since a score takes a round of each. */
static void review(void *data, const CellStateList *cells, CellState *latest)
{
    const Race *race = data;
    g_autoptr(SeriesList) all = list_new();
    double seconds = 0;
    EACH (const CellState, cell, cells) {
        list_add(all, cell->series);
        seconds += cell->series->seconds;
    }
    int rounds = shared_rounds(all), count = (int)latest->series->variants->len;
    if (latest->series->counted > rounds && rounds < MOST_ROUNDS)
        return;
    g_autofree Scores *scores = g_new(Scores, count);
    for (int i = 0; i < count; i++)
        scores[i] = scores_of(all, i);
    /* A change of design drops the rounds on which candidates were decided. */
    EACH (const CellState, cell, cells)
        if (rounds == 0)
            memset(cell->out, 0, (size_t)count * sizeof *cell->out);
    for (int i = 1; rounds >= LEAST_ROUNDS && i < count; i++)
        latest->out[i] |= is_decided(race, scores, count, i);
    bool over = count_running(cells) < 2 || rounds == MOST_ROUNDS ||
                (rounds >= LEAST_ROUNDS && seconds * (rounds + 1) / rounds > race->seconds);
    EACH (CellState, cell, cells)
        cell->done = over;
}

static void announce(void *data, const CellStateList *cells, const CellState *next)
{
    int running = 0;
    for (guint i = 0; i < next->series->variants->len; i++)
        running += !next->out[i];
    progress(PROGRESS_STATUS, "racing %d builds: round %d", running, next->series->counted + 1);
}

Policy race_policy(Race *race)
{
    return (Policy){race, review, announce, NULL, LEAST_ROUNDS, true, NULL};
}
