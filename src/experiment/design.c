#include "experiment/design.h"

#include "analysis/collect.h"
#include "analysis/paired.h"
#include "experiment/rounds.h"
#include "experiment/slicing_safety.h"

#include <math.h>

#define SLICE_SECONDS 0.025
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

/* What the runs of one seat have shown so far. */
typedef struct {
    double busiest, widest; /* CPU over wall time when alone: less queueing, and as it is */
    double least_plain_cpu, most_sliced_cpu;
    int idle_streak; /* of the latest sliced runs */
    bool plain_failed, sliced_failed, plain_varies, sliced_differs;
} Evidence;

static Evidence gather_evidence(const Contest *contest, int position)
{
    const Series *series = contest->series;
    const Seat *seat = AT(contest->seats, position);
    /* Idling in the watched run may have been a cold cache, which later runs can show. */
    Evidence evidence = {.busiest = seat->watch.run->idles ? 0 : 1, .least_plain_cpu = INFINITY};
    for (guint i = 0; i < series->rounds->len; i++) {
        const Sample *sample = series_sample(series, ROUND(series, i), position);
        if (!sample)
            continue;
        bool failed = sample->status != RUN_OK,
             differs = !failed && sample->output_hash != seat->warmup.output_hash;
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

/* What noise could also explain, so that another try may clear it. */
static const char *doubt(Evidence evidence)
{
    bool sliced = evidence.most_sliced_cpu > 0;
    return evidence.busiest < LEAST_BUSY || evidence.idle_streak ? "it spends time waiting"
           : sliced && evidence.most_sliced_cpu < LEAST_SLICED_SHARE * evidence.least_plain_cpu
               ? "it seems to run for a fixed time"
               : NULL;
}

static const char *find_in_seats(const Contest *contest, const char *(*objection)(Evidence))
{
    const char *found = NULL;
    for (guint i = 0; !found && i < contest->seats->len; i++)
        found = objection(gather_evidence(contest, (int)i));
    return found;
}

static void interleave(Experiment *experiment, Contest *contest, const char *reason)
{
    store_set_design(experiment->store, contest->series, DESIGN_INTERLEAVED, reason, 0);
    if (experiment->plan->settings.design == DESIGN_LOCKSTEP && contest->seats->len > 1)
        store_add_note(experiment->store, "design",
                       "%s was interleaved, though lockstep was asked for: %s.", contest->label,
                       reason);
}

static bool probe(Experiment *experiment, Contest *contest, const char **objection, GError **error)
{
    contest->series->slice = SLICE_SECONDS;
    int most_tries = CLAMP(2 + (int)contest->seats->len, PROBE_TRIES, CHEAP_PROBE_TRIES);
    for (int try = 0;
         try < (contest->series->seconds < CHEAP_PROBING_SECONDS ? most_tries : PROBE_TRIES);
         try++) {
        if (!round_run(experiment, contest, ROLE_CHECK, DESIGN_INTERLEAVED, error))
            return false;
        bool waits = false;
        EACH (Seat, seat, contest->seats) {
            Evidence evidence = gather_evidence(contest, (int)seat_index);
            waits |= evidence.busiest < LEAST_BUSY;
            seat->expected = isfinite(evidence.least_plain_cpu)
                                 ? fmax(evidence.least_plain_cpu, 1e-4)
                                 : seat->expected;
        }
        if (!waits && !find_in_seats(contest, firm_objection) &&
            !round_run(experiment, contest, ROLE_PROBE, DESIGN_LOCKSTEP, error))
            return false;
        if ((*objection = find_in_seats(contest, firm_objection)) ||
            !(*objection = find_in_seats(contest, doubt)))
            break;
    }
    return true;
}

bool contest_choose_design(Experiment *experiment, Contest *contest, GError **error)
{
    Design asked = experiment->plan->settings.design;
    double shortest = INFINITY;
    EACH (Seat, seat, contest->seats) {
        seat->expected = sample_get(&seat->warmup, METRIC_WALL_TIME);
        shortest = fmin(shortest, seat->expected);
    }
    if (contest->series->design != DESIGN_AUTO)
        return true;
    const char *reason =
        asked == DESIGN_INTERLEAVED ? "that was asked for" : slicing_impossible(contest);
    g_autofree char *objection = reason ? NULL : slicing_objection(contest);
    reason = objection ? objection : reason;
    if (!reason && asked == DESIGN_AUTO && shortest < SHORTEST_RUN_SECONDS)
        reason = "a run is too short to slice";
    if (!reason && !probe(experiment, contest, &reason, error))
        return false;
    if (reason)
        interleave(experiment, contest, reason);
    else
        store_set_design(experiment->store, contest->series, DESIGN_LOCKSTEP,
                         "it keeps one CPU busy and shares nothing", SLICE_SECONDS);
    return true;
}

static bool plain_rounds_disagree(const Series *series)
{
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    const CellData *cell = AT(dataset->cells, 0);
    EACH (const Column, column, cell->columns)
        if (column_index && pair_checks_disagree((Pair){cell, AT(cell->columns, 0), column},
                                                 SWITCHING_SIGNIFICANCE))
            return true;
    return false;
}

void design_review(Experiment *experiment, Contest *contest)
{
    const Series *series = contest->series;
    const char *reason = find_in_seats(contest, firm_objection);
    if (!reason && experiment->plan->settings.design == DESIGN_AUTO &&
        ROUND(series, series->rounds->len - 1)->role == ROLE_CHECK && plain_rounds_disagree(series))
        reason = "plain rounds contradicted the sliced ones";
    if (!reason)
        return;
    store_add_note(experiment->store, "design",
                   "%s began in lockstep, and those %d rounds were dropped: %s.", contest->label,
                   series->counted, reason);
    interleave(experiment, contest, reason);
}
