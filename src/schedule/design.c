#include "schedule/design.h"

#include "analysis/collect.h"
#include "analysis/paired.h"
#include "base/progress.h"
#include "stats/order.h"

#include <math.h>

#define SLICE_SECONDS 0.025
/* Screening needs to be sharp in a few rounds, and can bear a gain that is a little off. */
#define SCREENING_SLICE_SECONDS 0.01
#define SHORTEST_RUN_SECONDS 0.06
/* CPU time over the time that a run could have had one CPU. */
#define LEAST_BUSY 0.95
#define MOST_BUSY 1.04
/* A program that runs until the clock says so gets less done when sliced. */
#define LEAST_SLICED_SHARE 0.85
#define SWITCHING_SIGNIFICANCE 0.0005

/* Among many variants, noise alone casts doubt on one for a few tries. Cheap probes get more. */
#define CHEAP_PROBING_SECONDS 60.0
enum { PROBE_TRIES = 3, CHEAP_PROBE_TRIES = 8 };

/* What the runs of one variant have shown so far. */
typedef struct {
    double busiest, widest; /* CPU over wall time when alone: less queueing, and as it is */
    double least_plain_cpu, most_sliced_cpu;
    int idle_streak; /* of the latest sliced runs */
    bool plain_failed, sliced_failed, plain_varies, sliced_differs;
} Evidence;

static Evidence gather_evidence(const ScheduledCell *cell, int position)
{
    const Series *series = cell->state.series;
    const FirstLook *first = &cell->looks[position];
    /* Idling in the watched run may have been a cold cache, which later runs can show. */
    Evidence evidence = {.busiest = first->idles ? 0 : 1, .least_plain_cpu = INFINITY};
    for (guint i = 0; i < series->rounds->len; i++) {
        const Sample *sample = series_sample(series, ROUND(series, i), position);
        if (!sample)
            continue;
        bool failed = sample->status != RUN_OK,
             differs = !failed && sample->output_hash != first->output_hash;
        double cpu = sample_get(sample, METRIC_CPU_TIME),
               wall = sample_get(sample, METRIC_WALL_TIME);
        if (ROUND(series, i)->design == DESIGN_LOCKSTEP) {
            evidence.most_sliced_cpu = fmax(evidence.most_sliced_cpu, cpu);
            evidence.idle_streak = sample_get(sample, METRIC_IDLE_TIME) > (1 - LEAST_BUSY) * wall
                                       ? evidence.idle_streak + 1
                                       : 0;
            evidence.sliced_failed |= failed;
            evidence.sliced_differs |= differs;
        } else {
            evidence.busiest =
                fmax(evidence.busiest,
                     cpu / fmax(wall - sample_get(sample, METRIC_QUEUE_TIME), cpu / MOST_BUSY));
            evidence.widest = fmax(evidence.widest, cpu / wall);
            evidence.least_plain_cpu = fmin(evidence.least_plain_cpu, cpu);
            evidence.plain_failed |= failed;
            evidence.plain_varies |= differs;
        }
    }
    return evidence;
}

/* What no further run could clear. */
static const char *firm_objection(Evidence evidence)
{
    return evidence.widest > MOST_BUSY           ? "it uses several CPUs at once"
           : evidence.idle_streak >= PROBE_TRIES ? "it spends time waiting"
           : evidence.sliced_failed && !evidence.plain_failed
               ? "a sliced run failed where plain runs did not"
           : evidence.sliced_differs && !evidence.plain_varies
               ? "a sliced run printed something else than plain runs"
               : NULL;
}

static const char *waits(Evidence evidence)
{
    return evidence.busiest < LEAST_BUSY ? "it spends time waiting" : NULL;
}

/* What noise could also explain, so that another try may clear it. */
static const char *doubt(Evidence evidence)
{
    bool sliced = evidence.most_sliced_cpu > 0;
    return waits(evidence) || evidence.idle_streak ? "it spends time waiting"
           : sliced && evidence.most_sliced_cpu < LEAST_SLICED_SHARE * evidence.least_plain_cpu
               ? "it seems to run for a fixed time"
               : NULL;
}

static const char *find_in_variants(const ScheduledCell *cell, const char *(*objection)(Evidence))
{
    const char *found = NULL;
    for (guint i = 0; !found && i < cell->state.series->variants->len; i++)
        found = objection(gather_evidence(cell, (int)i));
    return found;
}

/* A series has none while it is probed, or if the line that held it is damaged. */
double design_slice(const Schedule *schedule, const Series *series)
{
    return series->slice > 0          ? series->slice
           : schedule->policy.screens ? SCREENING_SLICE_SECONDS
                                      : SLICE_SECONDS;
}

static bool run_round(const Schedule *schedule, ScheduledCell *cell, Role role, int layout,
                      GError **error)
{
    const Series *series = cell->state.series;
    int variants = (int)series->variants->len;
    g_autofree int *order = g_new(int, variants);
    RoundPlan plan = {role,
                      role == ROLE_CHECK   ? DESIGN_INTERLEAVED
                      : role == ROLE_PROBE ? DESIGN_LOCKSTEP
                                           : series->design,
                      layout,
                      design_slice(schedule, series),
                      order,
                      0};
    /* The rounds that count are balanced among themselves. */
    balanced_order(series->seed, cell->state.label,
                   role == ROLE_MEASURE ? series->counted : (int)series->rounds->len, order,
                   variants);
    for (int i = 0; i < variants; i++)
        if (!cell->state.out[order[i]])
            order[plan.count++] = order[i];
    if (!schedule->backend.run_round(schedule->backend.data, cell, &plan, error))
        return false;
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
                       "%s was interleaved, though lockstep was asked for: %s.", cell->state.label,
                       reason);
}

static bool probe(const Schedule *schedule, ScheduledCell *cell, GError **error)
{
    const Series *series = cell->state.series;
    const char *objection = NULL;
    int most_tries = CLAMP(2 + (int)series->variants->len, PROBE_TRIES, CHEAP_PROBE_TRIES);
    progress(PROGRESS_STATUS, "probing %s", cell->state.label);
    for (int try = 0; try < (series->seconds < CHEAP_PROBING_SECONDS ? most_tries : PROBE_TRIES);
         try++) {
        if (!run_round(schedule, cell, ROLE_CHECK, 0, error) ||
            (!find_in_variants(cell, waits) && !find_in_variants(cell, firm_objection) &&
             !run_round(schedule, cell, ROLE_PROBE, 0, error)))
            return false;
        if ((objection = find_in_variants(cell, firm_objection)) ||
            !(objection = find_in_variants(cell, doubt)))
            break;
    }
    *cell->probed = (Probed){true, objection};
    return true;
}

bool design_choose(const Schedule *schedule, ScheduledCell *cell, GError **error)
{
    Series *series = cell->state.series;
    if (series->design != DESIGN_AUTO)
        return true;
    const char *reason =
        schedule->design == DESIGN_INTERLEAVED ? "that was asked for" : cell->obstacle;
    for (guint i = 0; !reason && schedule->design == DESIGN_AUTO && i < series->variants->len; i++)
        if (cell->looks[i].seconds < SHORTEST_RUN_SECONDS)
            reason = "a run is too short to slice";
    if (!reason && !cell->probed->done && !probe(schedule, cell, error))
        return false;
    if (reason || cell->probed->objection)
        interleave(schedule, cell, reason ? reason : cell->probed->objection);
    else
        store_set_design(schedule->store, series, DESIGN_LOCKSTEP,
                         "it keeps one CPU busy and shares nothing",
                         design_slice(schedule, series));
    return true;
}

static bool plain_rounds_disagree(const Series *series)
{
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    EACH (const CellData, data, dataset->cells)
        EACH (const Column, column, data->columns)
            if (column_index && pair_checks_disagree((Pair){data, AT(data->columns, 0), column},
                                                     SWITCHING_SIGNIFICANCE / dataset->cells->len))
                return true;
    return false;
}

static bool has_plain_round(const Series *series)
{
    for (guint i = 0; i < series->rounds->len; i++)
        if (ROUND(series, i)->design == DESIGN_INTERLEAVED)
            return true;
    return false;
}

bool design_run(const Schedule *schedule, ScheduledCell *cell, Role role, int layout,
                GError **error)
{
    const Series *series = cell->state.series;
    if (!run_round(schedule, cell, role, layout, error))
        return false;
    if (series->design != DESIGN_LOCKSTEP)
        return true;
    const char *reason = find_in_variants(cell, firm_objection);
    /* A series that was spared the probes has yet to show what its plain runs do. */
    if (reason && !has_plain_round(series))
        return design_run(schedule, cell, ROLE_CHECK, layout, error);
    if (!reason && schedule->design == DESIGN_AUTO && role == ROLE_CHECK &&
        plain_rounds_disagree(series))
        reason = "plain rounds contradicted the sliced ones";
    if (reason) {
        store_add_note(schedule->store, "design",
                       "%s began in lockstep, and those %d rounds were dropped: %s.",
                       cell->state.label, series->counted, reason);
        interleave(schedule, cell, reason);
    }
    return true;
}
