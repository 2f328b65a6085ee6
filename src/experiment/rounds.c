#include "experiment/rounds.h"

#include "experiment/observed_run.h"
#include "experiment/slice_length.h"
#include "process/interrupt.h"

#include <math.h>

static void record(const Rounds *rounds, const ScheduledCell *cell, int position, Design design,
                   Sample *sample)
{
    const RoundCell *own = cell->handle;
    sample->variant = position;
    cell_check_output(own->cell, AT(own->variants, position), sample);
    /* Slicing may be to blame, and a plain round will tell. */
    if (design == DESIGN_LOCKSTEP && sample->status == RUN_WRONG_OUTPUT)
        sample->status = RUN_INVALID;
    store_add_sample(rounds->store, cell->state.series, sample);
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
        if (!(rounds->instrument
                  ? observed_run(rounds->instrument, run, own->cell, entry, rounds->launcher,
                                 &sample, error)
                  : runner_run(entry->first->runner, rounds->launcher, NULL, &sample, error)))
            return false;
        record(rounds, cell, plan->order[i], DESIGN_INTERLEAVED, &sample);
        /* The first run was slowed by being watched. */
        if (series->design == DESIGN_AUTO && sample.status == RUN_OK)
            entry->expected = CLAMP(sample_get(&sample, METRIC_CPU_TIME), 1e-4, entry->expected);
    }
    return true;
}

static bool run_sliced(const Rounds *rounds, const ScheduledCell *cell, const RoundPlan *plan,
                       GError **error)
{
    const double longest_stretch = 2, learning_rate = 0.3;
    const RoundCell *own = cell->handle;
    double shortest = INFINITY;
    EACH (const CellVariant, entry, own->variants)
        shortest = fmin(shortest, entry->expected);
    g_autofree SlicedRun *runs = g_new0(SlicedRun, plan->count + 1);
    for (int i = 0; i < plan->count; i++) {
        const CellVariant *entry = AT(own->variants, plan->order[i]);
        runs[i] =
            (SlicedRun){.runner = entry->first->runner,
                        .expected = entry->expected,
                        .slice = plan->slice * fmin(entry->expected / shortest, longest_stretch)};
    }
    bool ran = !plan->count || runners_run_in_lockstep(runs, plan->count, rounds->launcher, error);
    for (int i = 0; i < plan->count; i++) {
        g_auto(Sample) sample = runs[i].sample;
        CellVariant *entry = AT(own->variants, plan->order[i]);
        if (ran)
            record(rounds, cell, plan->order[i], DESIGN_LOCKSTEP, &sample);
        if (sample_get(&sample, METRIC_CPU_TIME) > 0)
            entry->expected +=
                learning_rate * (sample_get(&sample, METRIC_CPU_TIME) - entry->expected);
    }
    return ran;
}

/* A round that buildoff was stopped in the middle of is run again. */
static bool run_round(void *data, const ScheduledCell *cell, const RoundPlan *plan, GError **error)
{
    Rounds *rounds = data;
    for (;;) {
        int resumes = interrupt_resume_count();
        if (!(plan->design == DESIGN_LOCKSTEP ? run_sliced : run_in_turn)(rounds, cell, plan,
                                                                          error))
            return false;
        double now = seconds_now(), seconds = now - rounds->charged_until;
        rounds->charged_until = now;
        /* A wrapper counts, and does not time. */
        if (resumes == interrupt_resume_count() ||
            (rounds->instrument && rounds->instrument->wrapper)) {
            store_end_round(rounds->store, cell->state.series,
                            (Round){.role = plan->role,
                                    .design = plan->design,
                                    .layout = plan->layout,
                                    .seconds = seconds,
                                    .samples = (guint)plan->count});
            return store_check(rounds->store, error);
        }
        store_abandon_round(cell->state.series);
    }
}

static bool change_layout(void *data, int layout, GError **error)
{
    const Rounds *rounds = data;
    EACH (const Build, build, rounds->relinked) {
        if (!layouts_apply(build->layouts, rounds->seed, layout, error)) {
            g_prefix_error(error, "cannot relink %s: ", build->recipe->name);
            return false;
        }
    }
    return true;
}

static double relink_seconds(void *data)
{
    const Rounds *rounds = data;
    double seconds = 0;
    EACH (const Build, build, rounds->relinked)
        seconds += layouts_seconds(build->layouts);
    return seconds;
}

static bool start_servers(void *data, const ScheduledCell *cell, GError **error)
{
    const Rounds *rounds = data;
    const RoundCell *own = cell->handle;
    EACH (const CellVariant, entry, own->variants)
        if (!cell->state.out[entry_index] &&
            !runner_warm_server(entry->first->runner, rounds->launcher, error))
            return false;
    return true;
}

static bool stop_servers(void *data, const ScheduledCell *cell, GError **error)
{
    const Rounds *rounds = data;
    const RoundCell *own = cell->handle;
    EACH (const CellVariant, entry, own->variants) {
        g_autoptr(GError) problem = NULL;
        if (setup_stop_server(entry->first->runner->setup, NULL, &problem))
            continue;
        if (is_interruption(problem))
            return pass_on(error, &problem);
        store_add_note(rounds->store, "failed-runs", "When %s was stopped, %s",
                       entry->variant->name, problem->message);
    }
    return true;
}

static bool try_slices(void *data, const ScheduledCell *cell, double *slice, GError **error)
{
    const Rounds *rounds = data;
    const RoundCell *own = cell->handle;
    return slice_length_choose(own->variants, rounds->launcher, slice, error);
}

Backend rounds_backend(Rounds *rounds)
{
    rounds->charged_until = seconds_now();
    return (Backend){rounds,        run_round,    change_layout, relink_seconds,
                     start_servers, stop_servers, try_slices};
}
