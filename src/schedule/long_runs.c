#include "schedule/long_runs.h"

#include "analysis/collect.h"
#include "analysis/earned.h"
#include "analysis/long_runs.h"

#include <math.h>

/* Of the budget: what long starts are to take at least, and the most that the other rounds leave
 * for long runs. With more, a small budget would have too few short starts for a verdict. */
#define USUAL_SHARE 0.1
#define KEPT_SHARE 0.25
/* Of the budget, the most that goes to extending short starts. */
#define EXTENDED_SHARE 0.25
/* A long start is planned to last at least this many times as long as the short ones. */
#define LONGER 3.0
/* A start is long only if it outlasts all earlier ones by this factor. */
#define LEAST_LONGER 1.5
/* What Google Benchmark takes for one benchmark, unless it is told otherwise. */
#define CASE_SECONDS 0.7

/* A study that asks for fewer wants a quick look. */
enum { LEAST_FIXED_ROUNDS = 6 };
/* One short start in so many is extended. */
enum { EXTENDED_EVERY = 15 };
/* Noise does not make so many rounds in a row stand out. */
enum { MOST_AS_BUILT = 4 };

/* What the rounds of one cell have come to so far. */
typedef struct {
    double short_seconds, long_seconds;
    double extended_seconds; /* a part of the first */
    double short_uptime;     /* the mean, over the rounds that count */
    double long_uptime;      /* the longest, of those that came to their end */
    bool long_failed;
    int long_rounds;
} Spent;

static double uptime_in(const Series *series, const Round *round)
{
    double least = NAN;
    for (guint i = 0; i < round->samples; i++)
        least = fmin(least, sample_get(SAMPLE(series, round->first_sample + i), METRIC_UPTIME));
    return least;
}

double last_uptime(const Series *series)
{
    return uptime_in(series, ROUND(series, series->rounds->len - 1));
}

static Spent spent_on(const Series *series)
{
    Spent spent = {0};
    for (guint i = 0; i < series->rounds->len; i++) {
        const Round *round = ROUND(series, i);
        if (series_is_long(series, round)) {
            spent.long_seconds += round->seconds;
            spent.long_uptime =
                fmax(spent.long_uptime, round->closes ? uptime_in(series, round) : 0);
            spent.long_failed |= isnan(uptime_in(series, round));
            spent.long_rounds++;
        } else {
            spent.short_seconds += round->seconds;
            spent.extended_seconds += round->kind == ROUND_EXTENDED ? round->seconds : 0;
            if (series_counts(series, round))
                spent.short_uptime += fmax(0, uptime_in(series, round)) / series->counted;
        }
    }
    return spent;
}

/* Whether a long run is to be made with these settings. A quick look puts it off. */
typedef enum { NEED_NEVER, NEED_NOW, NEED_IF_RESUMED } Need;

static Need need_of(LongRun kind, guint variants, const Settings *settings)
{
    if (kind == LONG_NONE || !settings)
        return NEED_NEVER;
    if (settings->uptime > 0 && kind != LONG_AS_WRITTEN)
        return NEED_NOW;
    if (variants < 2)
        return NEED_NEVER;
    bool is_quick_look = settings->rounds != AUTOMATIC && settings->rounds < LEAST_FIXED_ROUNDS;
    return is_quick_look ? NEED_IF_RESUMED : NEED_NOW;
}

int long_run_needed_from(LongRun kind, guint variants, const Settings *settings)
{
    static const int rounds[] = {
        [NEED_NEVER] = 0, [NEED_NOW] = 1, [NEED_IF_RESUMED] = LEAST_FIXED_ROUNDS};
    return rounds[need_of(kind, variants, settings)];
}

static bool wants_long_run(const CellState *cell, const Settings *settings)
{
    return need_of(cell->long_run, cell->series->variants->len, settings) == NEED_NOW;
}

/* What the first long start must reach, or it would check nothing. */
static double least_uptime(Spent spent)
{
    return spent.long_uptime > 0 || spent.short_uptime >= FAIR_UPTIME
               ? 0
               : fmin(LEAST_LONGER * spent.short_uptime, FAIR_UPTIME);
}

/* The longer the short starts go on, the finer is the claim that the long one must check. So it
 * keeps up with them, and has all of KEPT_SHARE if they go on until the budget ends. */
static double wanted_uptime(const CellStateList *cells, const Settings *settings)
{
    if (settings->uptime > 0)
        return settings->uptime;
    double starts = 0, short_seconds = 0, budget = settings_budget(settings);
    EACH (const CellState, cell, cells) {
        if (wants_long_run(cell, settings)) {
            starts += cell->series->variants->len;
            short_seconds += spent_on(cell->series).short_seconds;
        }
    }
    double seconds = fmax(isfinite(budget) ? USUAL_SHARE * budget : 0,
                          short_seconds * KEPT_SHARE / (1 - KEPT_SHARE));
    return fmax(FAIR_UPTIME, seconds / starts);
}

static double count_cases(const Series *series)
{
    const Sample *first = series->samples->len ? SAMPLE(series, 0) : &(Sample){0};
    double cases = 0;
    for (guint i = 0; i < first->count; i++)
        cases += first->values[i].case_name && first->values[i].metric == METRIC_OWN;
    return cases;
}

double long_runs_leave(const CellStateList *cells, const Settings *settings)
{
    double budget = settings_budget(settings), left = budget, needed = 0, taken = 0,
           least_useful = 0;
    EACH (const CellState, cell, cells) {
        const Series *series = cell->series;
        left -= series->seconds;
        if (!wants_long_run(cell, settings))
            continue;
        Spent spent = spent_on(series);
        taken += spent.long_seconds;
        needed += series->variants->len * (cell->long_run == LONG_AS_WRITTEN
                                               ? CASE_SECONDS * count_cases(series)
                                               : wanted_uptime(cells, settings));
        least_useful += series->variants->len * LEAST_LONGER * spent.long_uptime;
    }
    double kept =
        fmin(needed, (settings->uptime > 0 ? 1 - KEPT_SHARE : KEPT_SHARE) * budget) - taken;
    /* A resumed series keeps nothing back for a long start that would hardly outlast its last. */
    return kept > least_useful ? left - kept : left;
}

LongPlan long_run_plan(const CellStateList *cells, const CellState *cell, const Settings *settings)
{
    const Series *series = cell->series;
    int running = 0, sharing = 0;
    for (guint i = 0; i < series->variants->len; i++)
        running += !cell->out[i];
    if (!wants_long_run(cell, settings) || running < (settings->uptime > 0 ? 1 : 2))
        return (LongPlan){0};
    double left = settings_budget(settings);
    EACH (const CellState, other, cells) {
        left -= other->series->seconds;
        sharing += (sharing || other == cell) && wants_long_run(other, settings);
    }
    Spent spent = spent_on(series);
    LongPlan plan = {.seconds = left / sharing};
    /* A given number of rounds is a budget too: the long run may take as long again. */
    if (settings->rounds != AUTOMATIC)
        plan.seconds = fmin(plan.seconds, spent.short_seconds - spent.long_seconds);
    if (cell->long_run == LONG_AS_WRITTEN) {
        plan.is_due =
            !spent.long_rounds ||
            (plan.seconds > spent.long_seconds / spent.long_rounds && long_run_is_open(cell));
    } else if (settings->uptime > 0) {
        plan.uptime = plan.least_uptime = settings->uptime;
        plan.is_due = spent.long_uptime < plan.uptime && !spent.long_failed;
    } else {
        plan.uptime = fmax(wanted_uptime(cells, settings), LONGER * spent.short_uptime);
        /* Rounds that may give a verdict are worth checking even if the budget is spent. */
        plan.least_uptime = series->counted >= LEAST_FIXED_ROUNDS ? least_uptime(spent) : 0;
        double within_reach = fmin(plan.uptime, plan.seconds / running);
        plan.is_due = !spent.long_failed &&
                      (plan.least_uptime > 0 ||
                       within_reach > LEAST_LONGER * fmax(spent.long_uptime, spent.short_uptime));
    }
    return plan;
}

bool extension_is_due(const CellStateList *cells, const CellState *cell, int start,
                      const Settings *settings)
{
    /* Cells may share a server, and so have their turns in different starts. */
    if (start < EXTENDED_EVERY || (start - list_index(cells, cell)) % EXTENDED_EVERY ||
        cell->done || cell->long_run != LONG_START || !wants_long_run(cell, settings))
        return false;
    Spent spent = spent_on(cell->series);
    double cost = FAIR_UPTIME * cell->series->variants->len,
           budget = settings->rounds == AUTOMATIC ? settings_budget(settings) / cells->len
                                                  : spent.short_seconds;
    return spent.extended_seconds + cost <= EXTENDED_SHARE * budget &&
           cost <= long_runs_leave(cells, settings);
}

/* With the first variant that still runs. */
static bool some_pair(const CellState *cell, bool (*holds)(Pair pair))
{
    g_autoptr(Dataset) dataset = dataset_from_series(cell->series);
    guint first = 0;
    while (first < cell->series->variants->len && cell->out[first])
        first++;
    EACH (const CellData, data, dataset->cells)
        for (guint i = first + 1; i < data->columns->len; i++)
            if (!cell->out[i] &&
                holds((Pair){data, AT(data->columns, first), AT(data->columns, i)}))
                return true;
    return false;
}

static bool wants_longer(Pair pair)
{
    return pair_earned(pair).wants_longer;
}

bool long_run_is_open(const CellState *cell)
{
    return some_pair(cell, wants_longer);
}

bool as_built_is_due(const CellState *cell, const Settings *settings)
{
    const Series *series = cell->series;
    int done = 0;
    for (guint i = 0; i < series->rounds->len; i++)
        done +=
            ROUND(series, i)->kind == ROUND_AS_BUILT && ROUND(series, i)->design == series->design;
    return settings && series->relinked->len && series->variants->len > 1 &&
           series->counted >= LEAST_FIXED_ROUNDS &&
           (!done || (done < MOST_AS_BUILT && some_pair(cell, pair_differs_as_built)));
}
