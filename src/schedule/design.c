#include "schedule/design.h"

#include "base/progress.h"
#include "schedule/evidence.h"
#include "schedule/switching.h"
#include "stats/order.h"

#include <math.h>

#define SLICE_SECONDS 0.025
/* Screening needs to be sharp in a few rounds, and can bear a gain that is a little off. A short
 * benchmark needs several slices, or its variants would not meet the same noise. */
#define SHORT_SLICE_SECONDS 0.01
#define SHORTEST_RUN_SECONDS 0.06

/* Among many variants, noise alone casts doubt on one for a few tries. Cheap probes get more. */
#define CHEAP_PROBING_SECONDS 60.0
enum { CHEAP_PROBE_TRIES = 8 };
/* For each slice that a probe runs, it is stopped for this many. */
enum { STOPPED_SLICES = 3 };

/* A series has no slice while it is probed, or if the line that held it is damaged. */
Slicing design_slicing(const Schedule *schedule, const ScheduledCell *cell)
{
    const Series *series = cell->state.series;
    bool on_one_cpu = evidence_allows_one_cpu(cell);
    return (Slicing){series->slice > 0 ? series->slice
                     : !on_one_cpu     ? fmax(cell->probed->slice, SLICE_SECONDS)
                     : schedule->policy.screens || cell->is_suite ? SHORT_SLICE_SECONDS
                                                                  : SLICE_SECONDS,
                     on_one_cpu, 0};
}

static bool follows_probe(const Series *series)
{
    return series->rounds->len && ROUND(series, series->rounds->len - 1)->kind == ROUND_PROBE;
}

/* A probe magnifies what slicing could get wrong. */
static Slicing slicing_for(const Schedule *schedule, const ScheduledCell *cell, RoundKind kind,
                           int running)
{
    Slicing slicing = design_slicing(schedule, cell);
    if (kind == ROUND_PROBE && !slicing.on_one_cpu)
        slicing.seconds = SWITCHING_SLICE_SECONDS;
    if (kind == ROUND_PROBE && cell->prints_any_number && running < 1 + STOPPED_SLICES)
        slicing.pause_slices = 1;
    return slicing;
}

static bool run_round(const Schedule *schedule, ScheduledCell *cell, RoundKind kind, int layout,
                      GError **error)
{
    const Series *series = cell->state.series;
    int variants = (int)series->variants->len;
    g_autofree int *order = g_new(int, variants);
    RoundPlan plan = {.kind = kind,
                      .design = kind == ROUND_CHECK   ? DESIGN_INTERLEAVED
                                : kind == ROUND_PROBE ? DESIGN_LOCKSTEP
                                                      : series->design,
                      .layout = layout,
                      .start = cell->start,
                      .closes = cell->closes,
                      .order = order};
    /* The rounds that count are balanced among themselves. */
    balanced_order(series->seed, cell->state.label,
                   kind == ROUND_MEASURE ? series->counted : (int)series->rounds->len, order,
                   variants);
    for (int i = 0; i < variants; i++)
        if (!cell->state.out[order[i]])
            order[plan.count++] = order[i];
    plan.slicing = slicing_for(schedule, cell, kind, plan.count);
    g_autofree double *stretches = NULL;
    if (kind == ROUND_PROBE && !plan.slicing.on_one_cpu) {
        plan.stretches = stretches = g_new(double, variants);
        for (int i = 0; i < variants; i++)
            stretches[i] = switching_stretch(follows_probe(series), i);
    }
    if (!schedule->backend.run_round(schedule->backend.data, cell, &plan, error))
        return false;
    if (cell->keeps_servers && kind != ROUND_LONG && schedule->backend.gives_up_pauses &&
        schedule->backend.gives_up_pauses(schedule->backend.data, cell)) {
        cell->keeps_servers = false;
        cell->start = 0;
        cell->state.long_run =
            cell->state.long_run == LONG_START ? LONG_STARTS_IN_TURN : cell->state.long_run;
    }
    /* Trying on after so many failures would only waste the budget. */
    for (int i = 0; i < plan.count; i++) {
        int *streak = &cell->bad_streaks[order[i]];
        *streak = streak_after(
            *streak,
            series_sample(series, ROUND(series, series->rounds->len - 1), order[i])->status);
        cell->state.out[order[i]] |= *streak >= HOPELESS_STREAK;
    }
    return true;
}

static void interleave(const Schedule *schedule, const ScheduledCell *cell, const char *reason)
{
    store_set_design(schedule->store, cell->state.series, DESIGN_INTERLEAVED, reason, 0);
    if (schedule->design == DESIGN_LOCKSTEP && cell->state.series->variants->len > 1)
        store_add_note(schedule->store, "design",
                       "%s took turns in whole runs, though slices (lockstep) were asked for: %s.",
                       cell->state.label, reason);
}

static bool probe(const Schedule *schedule, ScheduledCell *cell, int layout, GError **error)
{
    const Series *series = cell->state.series;
    const char *objection = NULL;
    int most_tries = CLAMP(2 + (int)series->variants->len, PROBE_TRIES, CHEAP_PROBE_TRIES);
    progress(PROGRESS_STATUS, "probing %s", cell->state.label);
    for (int try = 0; try < (series->seconds < CHEAP_PROBING_SECONDS ? most_tries : PROBE_TRIES);
         try++) {
        if (!run_round(schedule, cell, ROUND_CHECK, layout, error))
            return false;
        int probes = evidence_allows_one_cpu(cell) ? 1 : SWITCHING_PROBES;
        for (int i = 0; i < probes && !evidence_shows_waiting(cell) && !evidence_objection(cell);
             i++)
            if (!run_round(schedule, cell, ROUND_PROBE, layout, error))
                return false;
        if ((objection = evidence_objection(cell)) || !(objection = evidence_doubt(cell)))
            break;
    }
    *cell->probed =
        (Probed){true, objection, !evidence_allows_one_cpu(cell), switching_estimate(series).slice};
    return true;
}

/* A short command that computes alone is run whole, right after its rivals and on their CPU. */
static bool is_too_short(const ScheduledCell *cell)
{
    for (guint i = 0; i < cell->state.series->variants->len; i++)
        if (cell->looks[i].seconds < SHORTEST_RUN_SECONDS)
            return cell->needs_own_cpus || cell->prints_metric;
    return false;
}

#define SAME_CPUS "; each variant resumes on the CPUs that the last one left, where it can"

static const char *reason_to_slice(const ScheduledCell *cell)
{
    return cell->has_server                ? "client and server wait only for each other" SAME_CPUS
           : evidence_allows_one_cpu(cell) ? "it keeps one CPU busy and shares nothing"
                                           : "it keeps its CPUs busy and shares nothing" SAME_CPUS;
}

bool design_choose(const Schedule *schedule, ScheduledCell *cell, int layout, GError **error)
{
    Series *series = cell->state.series;
    if (series->design != DESIGN_AUTO)
        return true;
    const char *reason =
        schedule->design == DESIGN_INTERLEAVED ? "that was asked for" : cell->obstacle;
    if (!reason && schedule->design == DESIGN_AUTO && is_too_short(cell))
        reason = "a run is too short to slice";
    if (!reason && !cell->probed->done && !probe(schedule, cell, layout, error))
        return false;
    if (reason || cell->probed->objection)
        interleave(schedule, cell, reason ? reason : cell->probed->objection);
    else
        store_set_design(schedule->store, series, DESIGN_LOCKSTEP, reason_to_slice(cell),
                         design_slicing(schedule, cell).seconds);
    return true;
}

static bool has_plain_round(const Series *series)
{
    for (guint i = 0; i < series->rounds->len; i++)
        if (ROUND(series, i)->design == DESIGN_INTERLEAVED)
            return true;
    return false;
}

bool design_run(const Schedule *schedule, ScheduledCell *cell, RoundKind kind, int layout,
                GError **error)
{
    const Series *series = cell->state.series;
    if (!run_round(schedule, cell, kind, layout, error))
        return false;
    if (series->design != DESIGN_LOCKSTEP)
        return true;
    const char *reason = evidence_objection(cell);
    /* A series that was spared the probes has yet to show what its plain runs do. */
    if (reason && !has_plain_round(series))
        return design_run(schedule, cell, ROUND_CHECK, layout, error);
    if (!reason && schedule->design == DESIGN_AUTO && kind == ROUND_CHECK) {
        reason = evidence_contradiction(cell);
        cell->wants_checks = evidence_wants_checks(cell);
    }
    if (reason) {
        store_add_note(
            schedule->store, "design",
            "%s began by taking turns in slices (lockstep), and those %d rounds were dropped: %s.",
            cell->state.label, series->counted, reason);
        interleave(schedule, cell, reason);
    }
    return true;
}
