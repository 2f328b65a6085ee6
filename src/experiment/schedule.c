#include "experiment/schedule.h"

#include "analysis/collect.h"
#include "analysis/paired.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/units.h"
#include "experiment/design.h"
#include "experiment/relinking.h"
#include "experiment/rounds.h"
#include "experiment/slice_length.h"
#include "stats/stopping.h"

#include <math.h>

#define SLOW_RELINK_SECONDS 2.0

enum { ROUNDS_PER_CHECK = 5, FAIR_ROUNDS = 10, EARLY_REPEATS = 10, MOST_ROUNDS_PER_LAYOUT = 3 };

static double seconds_spent(const Experiment *experiment)
{
    double spent = 0;
    EACH (const Contest, contest, experiment->contests)
        spent += contest->series->seconds;
    return spent;
}

static double seconds_per_round(const Contest *contest)
{
    return contest->series->seconds / MAX(1, contest->series->rounds->len);
}

static bool pair_is_settled(Pair pair, Goal goal)
{
    PairedEstimate estimate = pair_estimate(pair, ROLE_MEASURE);
    return stopping_is_settled(estimate.trimmed, estimate.units, goal);
}

static bool is_settled(const Experiment *experiment, const Contest *contest)
{
    const Settings *settings = &experiment->plan->settings;
    g_autoptr(Dataset) dataset = dataset_from_series(contest->series);
    const CellData *cell = AT(dataset->cells, 0);
    g_autoptr(VariantResultList) variants = list_new();
    EACH (const Seat, seat, contest->seats)
        if (!seat_is_retired(seat))
            list_add(variants, seat->entrant->result);
    if (variants->len == 1) {
        const VariantResult *only = AT(variants, 0);
        Estimate alone = pair_estimate((Pair){cell, NULL, FIND(cell->columns, variant, only->name)},
                                       ROLE_MEASURE)
                             .trimmed;
        return experiment->project || estimate_half_width(alone, 0.95) <= settings->precision;
    }
    EACH (const VariantResult, variant, variants)
        EACH (const VariantResult, other, variants)
            if (question_compares(experiment->plan->question, variants, variant, other) &&
                !pair_is_settled((Pair){cell, FIND(cell->columns, variant, other->name),
                                        FIND(cell->columns, variant, variant->name)},
                                 (Goal){settings->precision, settings->margin}))
                return false;
    return true;
}

/* Why the contest needs no more rounds, or NULL. */
static const char *reason_to_end(const Experiment *experiment, const Contest *contest)
{
    const Plan *plan = experiment->plan;
    const Series *series = contest->series;
    int rounds = plan->settings.rounds, running = 0;
    EACH (const Seat, seat, contest->seats)
        running += !seat_is_retired(seat);
    if (!running)
        return "every run fails";
    if (!series->counted)
        return NULL;
    if (rounds != AUTOMATIC ? series->counted >= rounds
                            : (stopping_is_look(series->counted) ||
                               series->counted == series->counted_at_verdict) &&
                                  is_settled(experiment, contest))
        return rounds != AUTOMATIC ? "done" : "settled";
    if (rounds == AUTOMATIC && series->relinked->len && plan->settings.layouts > 1 &&
        series->counted >= FAIR_ROUNDS * plan->settings.layouts)
        return "only more layouts would tell more";
    if (seconds_spent(experiment) + seconds_per_round(contest) > settings_budget(&plan->settings) ||
        (plan->patience > 0 && series->seconds >= plan->patience && series->counted >= FAIR_ROUNDS))
        return "out of time";
    return NULL;
}

static void end_if_due(Experiment *experiment, Contest *contest)
{
    const Settings *settings = &experiment->plan->settings;
    const char *reason = contest->done ? NULL : reason_to_end(experiment, contest);
    if (!reason)
        return;
    contest->done = true;
    int counted = contest->series->counted;
    store_note_verdict(experiment->store, contest->series, settings->rounds == AUTOMATIC);
    progress(PROGRESS_STEP, "%s: %s after %d round%s", contest->label, reason, counted,
             plural(counted));
    if (counted < settings->rounds && g_str_equal(reason, "out of time"))
        store_add_note(experiment->store, "budget",
                       "The budget ran out after %d of the %d rounds of %s.", counted,
                       settings->rounds, contest->label);
}

static void show_progress(const Experiment *experiment, const Contest *current)
{
    const Plan *plan = experiment->plan;
    double left = settings_budget(&plan->settings) - seconds_spent(experiment), needed = 0;
    EACH (const Contest, contest, experiment->contests) {
        const Series *series = contest->series;
        if (contest->done)
            continue;
        if (plan->settings.rounds != AUTOMATIC)
            needed += series->seconds / MAX(1, series->counted) *
                      (plan->settings.rounds - series->counted);
        else
            needed += plan->patience > 0
                          ? fmax(plan->patience - series->seconds,
                                 seconds_per_round(contest) * (FAIR_ROUNDS - series->counted))
                          : (double)INFINITY;
    }
    progress(PROGRESS_STATUS, "measuring %s: round %d, %s %s left", current->label,
             current->series->counted + 1, plan->settings.rounds == AUTOMATIC ? "at most" : "about",
             format_duration(fmax(0, fmin(left, needed))).text);
}

static bool is_repeat_due(const Experiment *experiment, const Contest *contest)
{
    int counted = contest->series->counted;
    return contest->series->relinked->len > 1 && experiment->plan->settings.layouts == AUTOMATIC &&
           counted % (counted <= 3 * EARLY_REPEATS ? 3 : 10) == 0;
}

static bool run_and_review(Experiment *experiment, Contest *contest, Role role, Design design,
                           GError **error)
{
    if (!round_run(experiment, contest, role, design, error))
        return false;
    if (contest->series->design == DESIGN_LOCKSTEP)
        design_review(experiment, contest);
    return true;
}

/* Only a contest that will go on for long repays the trial. */
static bool is_slice_trial_due(const Experiment *experiment, const Contest *contest)
{
    const Plan *plan = experiment->plan;
    const Series *series = contest->series;
    if (contest->done || series->design != DESIGN_LOCKSTEP || series->counted != FAIR_ROUNDS)
        return false;
    double seconds_left = fmin(
        (settings_budget(&plan->settings) - seconds_spent(experiment)) / experiment->contests->len,
        plan->patience > 0 ? plan->patience - series->seconds : (double)INFINITY);
    double rounds_left = plan->settings.rounds == AUTOMATIC
                             ? seconds_left / seconds_per_round(contest)
                             : plan->settings.rounds - series->counted;
    return rounds_left * contest->seats->len / 2 >= 3 * SLICE_TRIAL_ROUNDS;
}

/* One round that counts, and those that go with it. */
static bool advance(Experiment *experiment, Contest *contest, bool may_repeat, GError **error)
{
    const Series *series = contest->series;
    show_progress(experiment, contest);
    if (!run_and_review(experiment, contest, ROLE_MEASURE, series->design, error))
        return false;
    if (may_repeat && series->counted && is_repeat_due(experiment, contest) &&
        !run_and_review(experiment, contest, ROLE_REPEAT, series->design, error))
        return false;
    if (series->design == DESIGN_LOCKSTEP && series->counted % (ROUNDS_PER_CHECK - 1) == 0 &&
        !run_and_review(experiment, contest, ROLE_CHECK, DESIGN_INTERLEAVED, error))
        return false;
    end_if_due(experiment, contest);
    return !is_slice_trial_due(experiment, contest) ||
           slice_length_choose(experiment, contest, error);
}

static const Setup *setup_of(const Contest *contest)
{
    return AT(contest->seats, 0)->runner->setup;
}

static bool keeps_servers(const Contest *contest)
{
    return contest->workload->server && !contest->workload->server->for_each_run;
}

static bool start_servers(Experiment *experiment, const Contest *contest, GError **error)
{
    EACH (const Seat, seat, contest->seats)
        if (!seat_is_retired(seat) &&
            !runner_warm_server(seat->runner, experiment->launcher, error))
            return false;
    return true;
}

static bool stop_servers(Experiment *experiment, const Contest *contest, GError **error)
{
    EACH (const Seat, seat, contest->seats) {
        g_autoptr(GError) problem = NULL;
        if (setup_stop_server(seat->runner->setup, NULL, &problem))
            continue;
        if (is_interruption(problem))
            return pass_on(error, &problem);
        store_add_note(experiment->store, "failed-runs", "When %s was stopped, %s",
                       seat->entrant->name, problem->message);
    }
    return true;
}

/* Servers and slow links cost too much to change for every round. */
static int rounds_per_layout(const Experiment *experiment)
{
    double relinking = relinking_seconds(experiment), measuring = 0;
    bool servers = false;
    EACH (const Contest, contest, experiment->contests) {
        servers |= !contest->done && keeps_servers(contest);
        EACH (const Seat, seat, contest->seats)
            measuring += contest->done ? 0 : seat->expected;
    }
    if (!servers && (relinking < SLOW_RELINK_SECONDS || relinking < measuring))
        return 1;
    int rounds = experiment->plan->settings.rounds;
    if (rounds == AUTOMATIC)
        return experiment->contests->len > 2 ? 2 : MOST_ROUNDS_PER_LAYOUT;
    return rounds >= 18 ? MOST_ROUNDS_PER_LAYOUT : rounds >= 6 ? 2 : 1;
}

static int next_layout(const Experiment *experiment)
{
    int last = experiment->layout, cycle = experiment->plan->settings.layouts;
    EACH (const Contest, contest, experiment->contests) {
        const Series *series = contest->series;
        if (!experiment->layout && !contest->done && series->rounds->len)
            last = MAX(last, ROUND(series, series->rounds->len - 1)->layout);
    }
    return cycle == AUTOMATIC ? last + 1 : last % cycle + 1;
}

/* The open contests that share the setup of `first`, so that only their servers need be up. */
static ContestList *group_of(const Experiment *experiment, const Contest *first)
{
    ContestList *group = list_new();
    EACH (Contest, contest, experiment->contests)
        if (!contest->done && setup_of(contest) == setup_of(first))
            list_add(group, contest);
    return group;
}

static bool visit_group(Experiment *experiment, const ContestList *group, int rounds,
                        GError **error)
{
    if (!start_servers(experiment, AT(group, 0), error))
        return false;
    for (int round = 0; round < rounds; round++)
        EACH (Contest, contest, group)
            if (!contest->done &&
                !advance(experiment, contest, rounds == 1 && !contest->workload->server, error))
                return false;
    return true;
}

static guint count_open(const Experiment *experiment)
{
    guint open = 0;
    EACH (const Contest, contest, experiment->contests)
        open += !contest->done;
    return open;
}

static bool visit_layout(Experiment *experiment, GError **error)
{
    if (!relinking_apply(experiment, next_layout(experiment), error))
        return false;
    int rounds = rounds_per_layout(experiment);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    EACH (const Contest, contest, experiment->contests) {
        if (contest->done || !table_put(visited, setup_of(contest), NULL))
            continue;
        g_autoptr(ContestList) group = group_of(experiment, contest);
        if (!visit_group(experiment, group, rounds, error))
            return false;
        g_autoptr(ContestList) still_open = group_of(experiment, contest);
        bool may_stay_up =
            !experiment->layout && still_open->len && still_open->len == count_open(experiment);
        if (!may_stay_up && !stop_servers(experiment, contest, error))
            return false;
    }
    return true;
}

bool schedule_measure(Experiment *experiment, GError **error)
{
    experiment->charged_until = seconds_now();
    EACH (Contest, contest, experiment->contests) {
        progress(PROGRESS_STATUS, "probing %s", contest->label);
        if (!contest_choose_design(experiment, contest, error))
            return false;
    }
    EACH (Contest, contest, experiment->contests)
        end_if_due(experiment, contest);
    while (count_open(experiment))
        if (!visit_layout(experiment, error))
            return false;
    return true;
}
