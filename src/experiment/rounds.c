#include "experiment/rounds.h"

#include "base/cpus.h"
#include "base/disk.h"
#include "experiment/observed_run.h"
#include "experiment/slice_length.h"
#include "experiment/starts.h"
#include "measure/pages.h"

#include <math.h>

static void record(const Rounds *rounds, const ScheduledCell *cell, int position,
                   bool doubts_slicing, Sample *sample)
{
    const RoundCell *own = cell->handle;
    sample->variant = position;
    CellVariant *entry = AT(own->variants, position);
    cell_check_output(own->cell, entry, sample);
    if (entry->crash.kind)
        sample_spoil(sample, entry->crash, entry->crash_problem);
    entry->crash = (Failure){0};
    /* A plain round will tell whether slicing is to blame. */
    if (doubts_slicing && sample->status == RUN_WRONG_OUTPUT)
        sample->status = RUN_INVALID;
    store_add_sample(rounds->store, cell->state.series, sample);
}

static double time_under_lockstep(const Sample *sample, Slicing slicing)
{
    return sample_get(sample, slicing.on_one_cpu ? METRIC_CPU_TIME : METRIC_WALL_TIME);
}

/* Pauses or resumes what the setups of the other variants have left running. Where some variant's
 * setup left nothing, that variant may be using another's process, so nothing is paused. */
static void pause_rivals(const RoundCell *own, const CellVariant *entry, bool paused)
{
    for (guint i = 0; own->all_have_setup_processes && i < own->variants->len; i++)
        if (AT(own->variants, i) != entry)
            deployment_pause_setup(AT(own->variants, i)->first->deployment, paused);
}

static bool run_in_turn(const Rounds *rounds, const ScheduledCell *cell, const RoundPlan *plan,
                        GError **error)
{
    const RoundCell *own = cell->handle;
    const Series *series = cell->state.series;
    for (int i = 0; i < plan->count; i++) {
        CellVariant *entry = AT(own->variants, plan->order[i]);
        Observation run = {
            .series = series, .round = series->next_number, .position = plan->order[i]};
        g_auto(Sample) sample = {0};
        pause_rivals(own, entry, true);
        bool ran = rounds->instrument
                       ? observed_run(rounds->instrument, run, own->cell, entry, rounds->launcher,
                                      &sample, error)
                       : deployment_run(entry->first->deployment, rounds->launcher,
                                        &(RunOptions){.closes = plan->closes}, &sample, error);
        pause_rivals(own, entry, false);
        if (!ran)
            return false;
        record(rounds, cell, plan->order[i], false, &sample);
        /* The first run was slowed by being watched. */
        if (series->design == DESIGN_AUTO && sample.status == RUN_OK)
            entry->expected =
                CLAMP(time_under_lockstep(&sample, plan->slicing), 1e-4, entry->expected);
    }
    return true;
}

static bool run_in_slices(const Rounds *rounds, const ScheduledCell *cell, const RoundPlan *plan,
                          GError **error)
{
    const double longest_stretch = 2, learning_rate = 0.3;
    const RoundCell *own = cell->handle;
    double shortest = INFINITY;
    EACH (const CellVariant, entry, own->variants)
        shortest = fmin(shortest, entry->expected);
    g_autofree Run *runs = g_new0(Run, plan->count + 1);
    for (int i = 0; i < plan->count; i++) {
        const CellVariant *entry = AT(own->variants, plan->order[i]);
        runs[i] = (Run){
            .deployment = entry->first->deployment,
            .expected = entry->expected,
            .stretch = plan->stretches ? plan->stretches[plan->order[i]]
                                       : fmin(entry->expected / shortest, longest_stretch),
            .places_itself = entry->first->watch.client->pins || entry->first->watch.server->pins ||
                             entry->first->watch.apart->pins};
    }
    bool ran = !plan->count || run_sliced(plan->slicing, &(RunOptions){.closes = plan->closes},
                                          runs, plan->count, rounds->launcher, error);
    for (int i = 0; i < plan->count; i++) {
        g_auto(Sample) sample = runs[i].sample;
        CellVariant *entry = AT(own->variants, plan->order[i]);
        /* A run that fits in a slice is not stopped, and the probe has tried the rest. */
        if (ran)
            record(rounds, cell, plan->order[i],
                   plan->kind == ROUND_PROBE || entry->expected >= plan->slicing.seconds, &sample);
        double took = time_under_lockstep(&sample, plan->slicing);
        if (took > 0 && plan->kind != ROUND_LONG)
            entry->expected += learning_rate * (took - entry->expected);
    }
    return ran;
}

/* What came before a suspension is charged to no round. */
static void charge(Rounds *rounds, Round *round)
{
    round->seconds = stopwatch_seconds(&rounds->uncharged);
    for (Chore chore = 0; chore < CHORE_COUNT; chore++) {
        round->chore_seconds[chore] = fmin(rounds->chore_seconds[chore], round->seconds);
        rounds->chore_seconds[chore] = 0;
    }
    rounds->uncharged = stopwatch_start();
}

/* Among the last `count`; or NULL. */
static const Sample *find_bad_run(const Series *series, guint count)
{
    for (guint i = series->samples->len - count; i < series->samples->len; i++)
        if (SAMPLE(series, i)->status == RUN_FAILED)
            return SAMPLE(series, i);
    return NULL;
}

/* Returns whether the suite is filtered. */
static bool choose_cases(const ScheduledCell *cell, const RoundPlan *plan)
{
    const RoundCell *own = cell->handle;
    bool as_written = plan->kind == ROUND_LONG && cell->state.long_run == LONG_AS_WRITTEN,
         is_filtered = false;
    const Strings *cases = as_written || own->cell->needs_all_cases ? NULL : cell->state.open_cases;
    EACH (const CellVariant, entry, own->variants)
        is_filtered |= deployment_choose_cases(entry->first->deployment, cases, as_written);
    return is_filtered;
}

/* Whether one of the last `count` runs lacks an open case that its variant's first run had. */
static bool has_gaps(const ScheduledCell *cell, guint count)
{
    const Series *series = cell->state.series;
    const RoundCell *own = cell->handle;
    for (guint i = series->samples->len - count; i < series->samples->len; i++) {
        const Sample *sample = SAMPLE(series, i),
                     *first = first_run_sample(AT(own->variants, sample->variant)->first);
        EACH (const char, name, cell->state.open_cases)
            if (isnan(sample_get_case(sample, name, METRIC_OWN)) &&
                !isnan(sample_get_case(first, name, METRIC_OWN)))
                return true;
    }
    return false;
}

/* A round that buildoff was stopped in the middle of is run again. */
static bool run_round(void *data, const ScheduledCell *cell, const RoundPlan *plan, GError **error)
{
    Rounds *rounds = data;
    Round round = {.kind = plan->kind,
                   .design = plan->design,
                   .layout = plan->layout,
                   .start = plan->start,
                   .closes = plan->closes,
                   .samples = (guint)plan->count};
    bool is_filtered = choose_cases(cell, plan);
    if (rounds->uncharged.resumes != interrupt_resume_count())
        charge(rounds, &(Round){0});
    if (!cell->keeps_servers)
        pages_move(((const RoundCell *)cell->handle)->moving);
    for (;;) {
        int resumes = interrupt_resume_count(), kills = launcher_kills();
        double resets_before = starts_reset_seconds(cell), since = seconds_now(),
               idle_before = cpus_times().idle;
        if (!(plan->design == DESIGN_LOCKSTEP ? run_in_slices : run_in_turn)(rounds, cell, plan,
                                                                             error))
            return false;
        round.idle_cpus = (cpus_times().idle - idle_before) / (seconds_now() - since);
        const Sample *bad = find_bad_run(cell->state.series, round.samples);
        if (bad)
            disk_suspect(bad->problem, 0);
        if (!interrupt_check(error))
            return false;
        round.filtered = is_filtered;
        round.killed = bad && launcher_kills() != kills;
        rounds->chore_seconds[CHORE_RESET] += starts_reset_seconds(cell) - resets_before;
        charge(rounds, &round);
        /* A benchmark may need what an earlier one leaves behind, so the filter is the first
         * suspect. */
        if (is_filtered && has_gaps(cell, round.samples)) {
            ((const RoundCell *)cell->handle)->cell->needs_all_cases = true;
            is_filtered = choose_cases(cell, plan);
        } else if (resumes == interrupt_resume_count() ||
                   (rounds->instrument && rounds->instrument->wrapper)) {
            /* A wrapper counts and does not time, so a stop does it no harm. */
            store_end_round(rounds->store, cell->state.series, round);
            return store_check(rounds->store, error);
        }
        store_abandon_round(cell->state.series);
    }
}

static bool change_layout(void *data, int layout, GError **error)
{
    Rounds *rounds = data;
    double since = seconds_now();
    g_autoptr(LayoutsList) all = list_new();
    EACH (const Build, build, rounds->relinked)
        list_add(all, build->layouts);
    bool changed = layouts_apply(all, rounds->seed, layout, rounds->instrument, error);
    rounds->chore_seconds[CHORE_RELINK] += seconds_now() - since;
    return changed;
}

static double relink_seconds(void *data)
{
    const Rounds *rounds = data;
    double seconds = 0;
    EACH (const Build, build, rounds->relinked)
        seconds += layouts_seconds(build->layouts);
    return seconds;
}

/* One variant's start. It has as many `runs` as an earlier variant's, unless that is 0, if there is
 * time for them. It ends at the first that fails. */
static bool run_long_start(const Rounds *rounds, Deployment *deployment, LongPlan goal, guint *runs,
                           GArray *samples, GError **error)
{
    double since = seconds_now(), uptime = 0;
    if (deployment_start(deployment, rounds->launcher, NULL, NULL))
        deployment_watch_idle(deployment);
    deployment_set_restarts(deployment, false);
    bool ok = true;
    for (bool closes = false; ok && !closes;) {
        bool is_late = uptime >= goal.least_uptime && seconds_now() - since >= goal.seconds;
        closes = is_late || (*runs ? samples->len + 1 >= *runs && uptime >= goal.least_uptime
                                   : uptime >= goal.uptime);
        Sample sample = {0};
        ok = deployment_run(deployment, rounds->launcher, &(RunOptions){.closes = closes}, &sample,
                            error);
        g_array_append_val(samples, sample);
        uptime = sample_get(&sample, METRIC_UPTIME);
        closes |= sample.status != RUN_OK || isnan(uptime);
    }
    deployment_set_restarts(deployment, true);
    *runs = *runs || isnan(uptime) ? *runs : samples->len;
    return ok && deployment_stop(deployment, error);
}

DEFINE_LIST(SamplesList, GArray)

static bool run_long_starts(void *data, const ScheduledCell *cell, const RoundPlan *plan,
                            LongPlan goal, GError **error)
{
    Rounds *rounds = data;
    const RoundCell *own = cell->handle;
    g_autoptr(SamplesList) all = list_new_owning((GDestroyNotify)g_array_unref);
    guint runs = 0;
    goal.seconds /= plan->count;
    for (int i = 0; i < plan->count; i++) {
        list_add(all, samples_new());
        if (!run_long_start(rounds, AT(own->variants, plan->order[i])->first->deployment, goal,
                            &runs, AT(all, i), error))
            return false;
    }
    /* The last runs are paired, and the first of a longer start are left out. */
    EACH (GArray, samples, all)
        if (g_array_index(samples, Sample, samples->len - 1).status == RUN_OK)
            runs = MIN(runs, samples->len);
    runs = MAX(runs, 1);
    for (guint run = 0; run < runs; run++) {
        Round round = {.kind = ROUND_LONG,
                       .design = DESIGN_INTERLEAVED,
                       .layout = plan->layout,
                       .start = plan->start,
                       .closes = run + 1 == runs,
                       .in_turn = true};
        EACH (GArray, samples, all) {
            if (run + samples->len < runs)
                continue;
            record(rounds, cell, plan->order[samples_index], false,
                   &g_array_index(samples, Sample, run + samples->len - runs));
            round.samples++;
        }
        charge(rounds, &round);
        store_end_round(rounds->store, cell->state.series, round);
    }
    return store_check(rounds->store, error);
}

static bool try_slices(void *data, const ScheduledCell *cell, Slicing *slicing, GError **error)
{
    const Rounds *rounds = data;
    const RoundCell *own = cell->handle;
    return slice_length_choose(own->variants, rounds->launcher, slicing, error);
}

Backend rounds_backend(Rounds *rounds)
{
    rounds->uncharged = stopwatch_start();
    return (Backend){rounds,       run_round,  change_layout,         relink_seconds,
                     starts_begin, starts_end, starts_give_up_pauses, run_long_starts,
                     try_slices};
}
