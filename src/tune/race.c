#include "tune/race.h"

#include "base/progress.h"
#include "experiment/own_code.h"
#include "experiment/slicing_safety.h"
#include "experiment/warmup.h"
#include "process/interrupt.h"
#include "stats/order.h"

#include <math.h>

#define SLICE_SECONDS 0.01
#define SHORTEST_SLICED_RUN 0.06
#define DROP_CONFIDENCE 0.9
#define SETTLED_ERROR 0.002
/* Far from those of any verdict, so that the winner is confirmed on layouts that it has not met. */
enum { FIRST_LAYOUT = 1 << 20, LEAST_ROUNDS = 3, MOST_ROUNDS = 20, MOST_FAILURES = 2 };

typedef struct {
    Entrant *entrant;
    double scores[MOST_ROUNDS];
    int rounds, failures;
    bool out;
} Racer;
DEFINE_LIST(RacerList, Racer)

static bool can_slice(const Experiment *experiment, const Contest *contest, SeatList *seats)
{
    Contest heat = *contest;
    heat.seats = seats;
    if (experiment->plan->settings.design == DESIGN_INTERLEAVED || slicing_impossible(&heat))
        return false;
    g_autofree char *objection = slicing_objection(&heat);
    EACH (const Seat, seat, seats)
        if (seat->watch.run->idles ||
            sample_get(&seat->warmup, METRIC_CPU_TIME) < SHORTEST_SLICED_RUN)
            return false;
    return !objection;
}

static bool run_lanes(Experiment *experiment, SlicedRun *lanes, int count, bool sliced,
                      GError **error)
{
    if (sliced)
        return runners_run_in_lockstep(lanes, count, experiment->launcher, error);
    for (int i = 0; i < count; i++)
        if (!runner_warm_server(lanes[i].runner, experiment->launcher, error))
            return false;
    for (int i = 0; i < count; i++)
        if (!runner_run(lanes[i].runner, experiment->launcher, NULL, &lanes[i].sample, error))
            return false;
    for (int i = 0; i < count; i++)
        setup_stop_server(lanes[i].runner->setup, NULL, NULL);
    return interrupt_check(error);
}

static bool run_contest(Experiment *experiment, const Contest *contest, const RacerList *running,
                        int round, GError **error)
{
    int count = (int)running->len;
    g_autofree int *order = g_new(int, count);
    g_autofree SlicedRun *lanes = g_new0(SlicedRun, count);
    g_autoptr(SeatList) seats = list_new();
    balanced_order(experiment->seed, contest->label, round, order, count);
    for (int i = 0; i < count; i++) {
        Seat *seat = contest_seat(contest, AT(running, order[i])->entrant);
        list_add(seats, seat);
        lanes[i] = (SlicedRun){.runner = seat->runner,
                               .slice = SLICE_SECONDS,
                               .expected = seat->expected > 0
                                               ? seat->expected
                                               : sample_get(&seat->warmup, METRIC_CPU_TIME)};
    }
    bool sliced = can_slice(experiment, contest, seats);
    if (!run_lanes(experiment, lanes, count, sliced, error))
        return false;
    for (int i = 0; i < count; i++) {
        Seat *seat = AT(seats, i);
        contest_check_output(contest, seat, &lanes[i].sample);
        if (sliced && sample_get(&lanes[i].sample, METRIC_OWN) > 0)
            seat->expected = sample_get(&lanes[i].sample, METRIC_OWN);
        double gain = log(sample_get(&lanes[i].sample, METRIC_OWN)) *
                      (contest->workload->metric.higher_is_better == YES ? 1 : -1);
        AT(running, order[i])->scores[round] += gain / experiment->contests->len;
    }
    return true;
}

static Estimate gain_over(const Racer *racer, const Racer *other)
{
    double gains[MOST_ROUNDS];
    size_t count = 0;
    for (int round = 0; round < MIN(racer->rounds, other->rounds); round++)
        if (isfinite(racer->scores[round] - other->scores[round]))
            gains[count++] = racer->scores[round] - other->scores[round];
    return estimate_trimmed(gains, count);
}

/* One that cannot be relinked races as it is. */
static bool move_code(Experiment *experiment, Entrant *entrant, int round, GError **error)
{
    if (!round && !entrant->layouts && experiment->plan->settings.layouts != 1) {
        g_autoptr(OwnFileList) files = own_code_unshared(experiment, entrant);
        entrant->layouts = layouts_new(entrant->recipe, files, NULL);
    }
    return interrupt_check(error) &&
           (!entrant->layouts || layouts_apply(entrant->layouts, experiment->seed,
                                               FIRST_LAYOUT + ++entrant->layout, error));
}

static bool run_round(Experiment *experiment, const RacerList *running, int round, GError **error)
{
    progress(PROGRESS_STATUS, "racing %u builds: round %d", running->len, round + 1);
    EACH (Racer, racer, running)
        if (!move_code(experiment, racer->entrant, round, error))
            return false;
    EACH (const Contest, contest, experiment->contests)
        if (!run_contest(experiment, contest, running, round, error))
            return false;
    EACH (Racer, racer, running) {
        racer->rounds++;
        racer->failures += !isfinite(racer->scores[round]);
    }
    return true;
}

/* The first stays, as the measure of the others. */
static void review(Racer *racers, guint count, bool drop_losers)
{
    for (guint i = 1; i < count; i++) {
        Racer *racer = &racers[i];
        Estimate own = gain_over(racer, racers);
        racer->out |= racer->failures >= MOST_FAILURES || own.error < SETTLED_ERROR ||
                      fabs(own.value) > 3 * estimate_half_width(own, DROP_CONFIDENCE);
        for (guint j = 0; drop_losers && j < count; j++) {
            Estimate gain = gain_over(racer, &racers[j]);
            /* Behind another candidate it may still help beside that one, unless it is far behind.
             */
            racer->out |= gain.value + estimate_half_width(gain, DROP_CONFIDENCE) < (j ? -0.1 : 0);
        }
    }
}

bool race_run(Experiment *experiment, const EntrantList *entrants, double seconds, bool drop_losers,
              Estimate *gains, GError **error)
{
    g_autofree Racer *racers = g_new0(Racer, entrants->len);
    double started = seconds_now();
    for (int round = 0; round < MOST_ROUNDS; round++) {
        g_autoptr(RacerList) running = list_new();
        EACH (Entrant, entrant, entrants) {
            racers[entrant_index].entrant = entrant;
            if (!racers[entrant_index].out)
                list_add(running, &racers[entrant_index]);
        }
        if (running->len < 2 ||
            (round >= LEAST_ROUNDS && (seconds_now() - started) * (round + 1) / round > seconds))
            break;
        if (!run_round(experiment, running, round, error))
            return false;
        if (round + 1 >= LEAST_ROUNDS)
            review(racers, entrants->len, drop_losers);
    }
    for (guint i = 0; i < entrants->len; i++)
        gains[i] = i && racers[i].failures >= MOST_FAILURES ? (Estimate){NAN, NAN, NAN}
                                                            : gain_over(&racers[i], racers);
    return true;
}

bool race_check_output(Experiment *experiment, const Entrant *first, Entrant *entrant,
                       GError **error)
{
    EACH (const Contest, contest, experiment->contests) {
        const Workload *workload = contest->workload;
        const Seat *reference = contest_seat(contest, first),
                   *seat = contest_seat(contest, entrant);
        /* Where the output holds the metric, it is meant to differ. */
        bool comparable =
            workload->same_output == UNSET &&
            (workload->metric.kind == BY_TIME || workload->metric.kind == BY_OPERATIONS);
        if (entrant->result->error || !comparable ||
            seat->warmup.output_hash == reference->warmup.output_hash)
            continue;
        bool steady = true;
        for (int try = 0; steady && try < 2; try++) {
            g_auto(Sample) again = {0};
            if (!runner_run(reference->runner, experiment->launcher, NULL, &again, error) ||
                !setup_stop_server(reference->runner->setup, NULL, error))
                return false;
            steady = again.output_hash == reference->warmup.output_hash;
        }
        g_autoptr(GError) problem = NULL;
        if (steady &&
            !fail(&problem,
                  "its output differs from that of %s; 'same_output: false' would allow that",
                  first->name))
            return entrant_fail(experiment, entrant, contest->label, &problem, error);
    }
    return true;
}
