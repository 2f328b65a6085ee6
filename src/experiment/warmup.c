#include "experiment/warmup.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/progress.h"
#include "build/build.h"

#include <math.h>

#define LEAST_TIMEOUT_SECONDS 60.0
#define TIMEOUT_FACTOR 20.0
#define SLOW_FAILURE_SECONDS 10.0

/* The last try is not watched, since sudo and leak checkers fail under ptrace. */
enum { WATCHED_TRIES = 2, TRIES = 3, TRIES_THAT_TIME_OUT = 2 };

bool seat_set_up(Arena *arena, Seat *seat, const Workload *workload, const Params *params,
                 const OutputRules *rules, GError **error)
{
    Entrant *entrant = seat->entrant;
    Setup *setup = setup_for(entrant->setups, &entrant->context, workload, params,
                             entrant->setup_trace, error);
    seat->watch = watch_new(arena);
    return setup && (seat->runner = runner_new(arena, setup, params, rules, error));
}

bool seat_first_run(Experiment *experiment, Seat *seat, const Contest *contest, GError **error)
{
    const Entrant *entrant = seat->entrant;
    g_autofree char *first_problem = NULL;
    for (int try = 0, timeouts = 0; try < TRIES && timeouts < TRIES_THAT_TIME_OUT; try++) {
        seat->watched = try < WATCHED_TRIES;
        double started = seconds_now();
        if (!runner_run(seat->runner, experiment->launcher, seat->watched ? &seat->watch : NULL,
                        &seat->warmup, error))
            return false;
        if (contest)
            store_add_warmup(experiment->store, contest->workload->name, contest->params,
                             entrant->name, &seat->warmup);
        if (seat->warmup.status == RUN_OK) {
            if (first_problem && contest)
                store_add_note(experiment->store, "failed-runs",
                               "A warm-up run of %s on %s gave no result: %s", entrant->name,
                               contest->label, first_problem);
            return true;
        }
        timeouts += seat->warmup.status == RUN_TIMED_OUT ||
                    (seat->runner->setup->workload->server &&
                     seconds_now() - started > SLOW_FAILURE_SECONDS);
        if (!first_problem)
            first_problem = g_strdup(seat->warmup.problem);
    }
    g_autofree char *hint =
        entrant->recipe ? build_left_out_hint(entrant->recipe, seat->warmup.problem) : g_strdup("");
    return fail(error, "%s%s", seat->warmup.problem, hint);
}

Trace *seat_trace(const Seat *seat)
{
    Trace *all = trace_new();
    trace_merge(all, seat->watch.run);
    trace_merge(all, seat->watch.prepare);
    trace_merge(all, seat->watch.server);
    if (seat->runner->run->input)
        table_set(all->read, seat->runner->run->input, NULL);
    return all;
}

void seat_collect_inputs(const Experiment *experiment, const Seat *seat, GHashTable *inputs)
{
    g_autoptr(Trace) all = seat_trace(seat);
    trace_merge(all, seat->entrant->setup_trace);
    trace_collect_inputs(all, experiment->plan->work, experiment->plan->study->folder, inputs);
}

void contest_check_output(const Contest *contest, const Seat *seat, Sample *sample)
{
    const Seat *first = contest->reference;
    if (contest->workload->same_output == YES && sample->status == RUN_OK &&
        sample->output_hash != first->warmup.output_hash)
        sample_spoil(sample, RUN_WRONG_OUTPUT,
                     seat == first
                         ? "its output changes from run to run, in spite of 'same_output'"
                         : "its output differs from the baseline's, in spite of 'same_output'");
}

bool seat_prove(Seat *seat, GError **error)
{
    g_autoptr(Trace) ran = trace_new();
    trace_merge(ran, seat->watch.run);
    trace_merge(ran, seat->watch.server);
    trace_count_emulated_code(ran);
    return !seat->entrant->proof ||
           (seat->own = proof_add_workload(seat->entrant->proof, ran, error));
}

static bool warm_up_seat(Experiment *experiment, const Contest *contest, Seat *seat,
                         const OutputRules *rules, GError **error)
{
    if (!seat_set_up(experiment->arena, seat, contest->workload, contest->params, rules, error) ||
        !seat_first_run(experiment, seat, contest, error) || !seat_prove(seat, error))
        return false;
    if (contest->workload->timeout <= 0)
        seat->runner->timeout = fmax(LEAST_TIMEOUT_SECONDS,
                                     TIMEOUT_FACTOR * sample_get(&seat->warmup, METRIC_WALL_TIME));
    g_auto(Sample) ignored = {0};
    for (int i = 1; i < experiment->plan->settings.warmup; i++)
        if (!runner_run(seat->runner, experiment->launcher, NULL, &ignored, error))
            return false;
    if (seat->runner->results_in_output > 1)
        store_add_note(experiment->store, "several-results",
                       "A run of %s prints several results, and %s.", contest->workload->name,
                       rules->generator ? "they count as one test over all of their requests"
                                        : "the last one counts");
    return setup_stop_server(seat->runner->setup, NULL, error);
}

static bool take_seat(Experiment *experiment, Contest *contest, Entrant *entrant, GError **error)
{
    if (entrant->result->error)
        return true;
    Seat *seat = arena_make(experiment->arena, Seat);
    seat->entrant = entrant;
    g_autoptr(GError) problem = NULL;
    if (!warm_up_seat(experiment, contest, seat, contest->rules, &problem))
        return entrant_fail(experiment, entrant,
                            entrant->recipe || contest->params->len ? contest->label : NULL,
                            &problem, error);
    list_add(contest->seats, seat);
    return true;
}

static bool compare_output(Experiment *experiment, const Contest *contest, const Seat *seat,
                           GError **error)
{
    g_auto(Sample) checked = sample_copy(&seat->warmup);
    contest_check_output(contest, seat, &checked);
    if (checked.status == RUN_OK)
        return true;
    g_autoptr(GError) problem = NULL;
    fail(&problem, "%s (that of %s)", checked.problem, contest->reference->entrant->name);
    return entrant_fail(experiment, seat->entrant, contest->label, &problem, error);
}

static bool warm_up_contest(Experiment *experiment, Contest *contest, GError **error)
{
    progress(PROGRESS_STATUS, "warming up %s", contest->label);
    EACH (Entrant, entrant, experiment->entrants)
        if (!take_seat(experiment, contest, entrant, error))
            return false;
    EACH (const Seat, seat, contest->seats)
        if (!seat_index ||
            g_strcmp0(seat->entrant->name, experiment->plan->question->baseline) == 0)
            contest->reference = seat;
    EACH (const Seat, seat, contest->seats)
        if (!compare_output(experiment, contest, seat, error))
            return false;
    return true;
}

bool warm_up_workload(Experiment *experiment, const Workload *workload, GError **error)
{
    Arena *arena = experiment->arena;
    const OutputRules *rules = output_rules_new(arena, workload);
    ParamsList *combinations = params_combine(experiment->store->results->arena, workload->sweeps);
    EACH (Params, params, combinations) {
        const char *label = arena_take_text(arena, params_label(workload->name, params));
        if (experiment->plan->labels && !strings_have(experiment->plan->labels, label))
            continue;
        Contest *contest = arena_make(arena, Contest);
        *contest = (Contest){.workload = workload,
                             .params = params,
                             .label = label,
                             .rules = rules,
                             .seats = arena_list(arena)};
        list_add(experiment->contests, contest);
        if (!warm_up_contest(experiment, contest, error))
            return false;
    }
    return true;
}

bool warm_up_entrant(Experiment *experiment, Entrant *entrant, GError **error)
{
    EACH (Contest, contest, experiment->contests)
        if (!take_seat(experiment, contest, entrant, error) ||
            (!entrant->result->error &&
             !compare_output(experiment, contest, contest_seat(contest, entrant), error)))
            return false;
    return true;
}

static char *find_overwritten(const Seat *seat)
{
    GHashTable *files = seat->runner->setup->set_up_files;
    g_autoptr(Strings) paths = table_sorted_keys(files);
    g_autoptr(Trace) used = seat_trace(seat);
    EACH (const char, path, paths) {
        bool needed =
            g_hash_table_contains(used->read, path) || g_hash_table_contains(used->code, path);
        g_autofree char *now =
            needed && !g_hash_table_contains(used->written, path) ? fingerprint_of(path) : NULL;
        if (now && !g_str_equal(now, g_hash_table_lookup(files, path)))
            return path_for_people(path);
    }
    return NULL;
}

bool check_setups_intact(const Experiment *experiment, GError **error)
{
    EACH (const Contest, contest, experiment->contests) {
        EACH (const Seat, seat, contest->seats) {
            g_autofree char *path = find_overwritten(seat);
            if (path)
                return fail(error,
                            "runs take turns, so setups must not overwrite each other, as they do "
                            "with %s; %s",
                            path,
                            experiment->project ? "write it in $DATA, or in 'prepare'"
                                                : "use other names, or --prepare");
        }
    }
    return true;
}
