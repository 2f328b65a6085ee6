#include "experiment/starts.h"

#include "measure/pages.h"
#include "measure/tally.h"

static void remember_crash(const Rounds *rounds, CellVariant *entry, Failure failure,
                           const char *problem)
{
    if (!failure_is_crash(failure))
        return;
    entry->crash = failure;
    entry->crash_problem = arena_text(rounds->store->results->arena, problem);
}

double starts_reset_seconds(const ScheduledCell *cell)
{
    double seconds = 0;
    EACH (const CellVariant, entry, ((const RoundCell *)cell->handle)->variants)
        seconds += deployment_reset_seconds(entry->first->deployment);
    return seconds;
}

/* Side by side is quicker, but a client that runs for a fixed time then does less. So that goes on
 * until each server has done a fair part of the work of a run. */
static bool warm_together(const Rounds *rounds, const CellVariantList *variants, GError **error)
{
    const double fair_part = 0.4;
    g_autofree Run *runs = g_new0(Run, variants->len + 1);
    double needed = 0;
    EACH (const CellVariant, entry, variants) {
        runs[entry_index].deployment = entry->first->deployment;
        needed += fair_part *
                  sample_work(first_run_sample(entry->first), &entry->first->workload->metric);
    }
    bool ok = true;
    for (guint pass = 0; ok && pass < variants->len && (!pass || needed > 0); pass++) {
        ok = run_side_by_side(runs, (int)variants->len, rounds->launcher, error);
        for (guint i = 0; i < variants->len; i++) {
            g_auto(Sample) sample = runs[i].sample;
            runs[i].sample = (Sample){0};
            remember_crash(rounds, AT(variants, i), sample.failure, sample.problem);
            needed -= sample_work(&sample, &AT(variants, i)->first->workload->metric);
        }
    }
    return ok;
}

/* What can be sliced can also run side by side. */
static bool warm_servers(const Rounds *rounds, const ScheduledCell *cell, GError **error)
{
    g_autoptr(CellVariantList) up = list_new();
    EACH (CellVariant, entry, ((const RoundCell *)cell->handle)->variants)
        if (deployment_is_up(entry->first->deployment))
            list_add(up, entry);
    if (cell->state.series->design == DESIGN_LOCKSTEP &&
        ((const RoundCell *)cell->handle)->warms_briefly)
        return warm_together(rounds, up, error);
    EACH (CellVariant, entry, up) {
        g_auto(Sample) last = {0};
        if (!deployment_warm(entry->first->deployment, rounds->launcher, &last, error))
            return false;
        remember_crash(rounds, entry, last.failure, last.problem);
    }
    return true;
}

/* One that does not start is tried again by the round, which then has a bad sample to show. */
bool starts_begin(void *data, const ScheduledCell *cell, bool is_long, GError **error)
{
    Rounds *rounds = data;
    const RoundCell *own = cell->handle;
    double since = seconds_now();
    pages_move(own->moving);
    /* In changing order, since the first to start may get the better memory. But where two clash,
     * the same one must keep failing, or neither would be given up. */
    int first = cell->start;
    for (guint i = 0; i < own->variants->len; i++)
        first = cell->bad_streaks[i] ? 0 : first;
    for (guint i = 0; i < own->variants->len; i++) {
        guint position = (i + first) % own->variants->len;
        Deployment *deployment = AT(own->variants, position)->first->deployment;
        if (!cell->state.out[position] && !deployment_is_up(deployment) &&
            deployment_start(deployment, rounds->launcher, NULL, NULL) && is_long)
            deployment_watch_idle(deployment);
    }
    double started = seconds_now();
    bool warm = interrupt_check(error) && warm_servers(rounds, cell, error);
    rounds->chore_seconds[CHORE_START] += started - since;
    rounds->chore_seconds[CHORE_WARMUP] += seconds_now() - started;
    return warm;
}

bool starts_end(void *data, const ScheduledCell *cell, GError **error)
{
    Rounds *rounds = data;
    double since = seconds_now(), resets_before = starts_reset_seconds(cell);
    const RoundCell *own = cell->handle;
    EACH (CellVariant, entry, own->variants) {
        g_autoptr(GError) problem = NULL;
        if (deployment_stop(entry->first->deployment, &problem))
            continue;
        if (is_interruption(problem))
            return pass_on(error, &problem);
        remember_crash(rounds, entry, failure_in(problem), problem->message);
        store_add_note(rounds->store, "failed-runs", "When %s was stopped, %s",
                       entry->variant->name, problem->message);
    }
    double resets = starts_reset_seconds(cell) - resets_before;
    rounds->chore_seconds[CHORE_RESET] += resets;
    rounds->chore_seconds[CHORE_START] += seconds_now() - since - resets;
    return true;
}

bool starts_give_up_pauses(void *data, const ScheduledCell *cell)
{
    const RoundCell *own = cell->handle;
    bool gives_up = false;
    EACH (const CellVariant, entry, own->variants)
        gives_up |=
            !cell->state.out[entry_index] && !deployment_keeps_own_time(entry->first->deployment);
    if (!gives_up || ((const Rounds *)data)->instrument)
        return false;
    EACH (const CellVariant, entry, own->variants) {
        entry->first->keeps_own_time = false;
        deployment_stop(entry->first->deployment, NULL);
        deployment_set_turns(entry->first->deployment, false);
        deployment_set_restarts(entry->first->deployment, true);
    }
    return true;
}
