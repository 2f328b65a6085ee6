#include "schedule/long_start.h"

#include "analysis/long_runs.h"
#include "base/progress.h"
#include "base/units.h"
#include "schedule/design.h"

#include <math.h>

/* A long start that leaves a question open goes on for up to this many times its plan. */
#define MOST_LONGER 4.0

/* A run that fails stops its server, so that variant sits out the rest of the long start. */
static void leave_out_failed(ScheduledCell *cell)
{
    const Series *series = cell->state.series;
    const Round *last = ROUND(series, series->rounds->len - 1);
    for (guint i = 0; i < last->samples; i++) {
        const Sample *sample = SAMPLE(series, last->first_sample + i);
        cell->state.out[sample->variant] |= sample->status != RUN_OK;
    }
}

/* One that says something else than the short starts goes on, until it is clear what. */
bool long_start_run(const Schedule *schedule, ScheduledCell *cell, LongPlan plan, GError **error)
{
    const Series *series = cell->state.series;
    Design design = series->design;
    double since = series->seconds, goal = plan.uptime, uptime = 0, step = 0;
    g_autofree bool *was_out = g_memdup2(cell->state.out, series->variants->len * sizeof(bool));
    if (!schedule->backend.start_servers(schedule->backend.data, cell, true, error))
        return false;
    while (!cell->closes && !isnan(uptime) && series->design == design) {
        if (uptime >= goal && goal < MOST_LONGER * plan.uptime && long_run_is_open(&cell->state))
            goal *= G_SQRT2;
        double before = series->seconds;
        cell->closes = uptime >= goal ||
                       (uptime >= plan.least_uptime && before - since + 2 * step > plan.seconds);
        progress(PROGRESS_STATUS, "a long start of %s: %s of %s under load", cell->state.label,
                 format_duration(uptime).text, format_duration(goal).text);
        if (!design_run(schedule, cell, ROUND_LONG, 0, error))
            return false;
        uptime = last_uptime(series);
        leave_out_failed(cell);
        /* The shortest, since a stall says nothing of the next round. */
        step = step > 0 ? fmin(step, series->seconds - before) : series->seconds - before;
    }
    cell->closes = false;
    memcpy(cell->state.out, was_out, series->variants->len * sizeof(bool));
    return schedule->backend.stop_servers(schedule->backend.data, cell, error);
}

static bool last_round_was_good(const Series *series)
{
    const Round *last = ROUND(series, series->rounds->len - 1);
    for (guint i = 0; i < last->samples; i++)
        if (SAMPLE(series, last->first_sample + i)->status != RUN_OK)
            return false;
    return true;
}

bool extend_start_if_due(const Schedule *schedule, const CellStateList *states, ScheduledCell *cell,
                         int layout, GError **error)
{
    const Settings *settings = schedule->policy.settings;
    const Series *series = cell->state.series;
    Design design = series->design;
    bool is_due = extension_is_due(states, &cell->state, cell->start, settings);
    while (is_due && cell->keeps_servers && series->design == design &&
           last_round_was_good(series) && last_uptime(series) < FAIR_UPTIME &&
           long_runs_leave(states, settings) > 0) {
        schedule->policy.announce(schedule->policy.data, states, &cell->state);
        if (!design_run(schedule, cell, ROUND_EXTENDED, layout, error))
            return false;
    }
    return true;
}

bool long_starts_run_in_turn(const Schedule *schedule, const ScheduledCell *cell, LongPlan plan,
                             GError **error)
{
    const Backend *backend = &schedule->backend;
    guint variants = cell->state.series->variants->len;
    g_autofree int *order = g_new(int, variants);
    RoundPlan round = {.start = cell->start, .order = order};
    for (guint i = 0; i < variants; i++)
        if (!cell->state.out[i])
            order[round.count++] = (int)i;
    progress(PROGRESS_STATUS, "long starts of %s, one after another", cell->state.label);
    return backend->run_long_starts(backend->data, cell, &round, plan, error);
}
