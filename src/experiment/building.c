#include "experiment/building.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/units.h"
#include "build/build.h"
#include "experiment/bolt_training.h"
#include "experiment/warmup.h"

/* Counting makes a program slower, above all one with threads. */
#define INSTRUMENTED_SLOWDOWN 20

static bool train_on(Experiment *experiment, Entrant *entrant, const Workload *workload,
                     GHashTable *inputs, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const OutputRules *rules = output_rules_new(arena, workload);
    ParamsList *combinations = params_combine(arena, workload->sweeps);
    EACH (const Params, params, combinations) {
        const char *label = arena_take_text(arena, params_label(workload->name, params));
        progress(PROGRESS_STATUS, "%s: training on %s", entrant->name, label);
        Seat seat = {.entrant = entrant};
        bool ran = seat_set_up(arena, &seat, workload, params, rules, error);
        if (ran)
            seat.runner->timeout *= INSTRUMENTED_SLOWDOWN;
        ran = ran && seat_first_run(experiment, &seat, NULL, error) &&
              (!seat.runner->setup->server_was_killed ||
               fail(error, "the server had to be stopped with SIGKILL, which loses its profile; "
                           "check its 'stop'")) &&
              setup_stop_server(seat.runner->setup, NULL, error);
        if (!ran) {
            g_prefix_error(error, "training on %s: ", label);
            return false;
        }
        seat_collect_inputs(experiment, &seat, inputs);
    }
    return true;
}

static bool train(Experiment *experiment, Entrant *entrant, GHashTable *inputs, GError **error)
{
    bool trained = true;
    entrant->context.training = true;
    EACH (const char, name, entrant->context.variant->build.pgo)
        trained = trained &&
                  train_on(experiment, entrant,
                           FIND(experiment->plan->study->workloads, name, name), inputs, error);
    entrant->context.training = false;
    entrant_leave_setups(entrant);
    return trained;
}

static bool run_stage(const Entrant *entrant, Stage stage, GError **error)
{
    static const char *const doing[] = {[STAGE_PLAIN] = "building",
                                        [STAGE_INSTRUMENTED] = "building with counters",
                                        [STAGE_WITH_PROFILE] = "building with the profile"};
    progress(PROGRESS_STATUS, "%s: %s", entrant->name, doing[stage]);
    return build_stage(entrant->recipe, stage, error);
}

/* False if it must train after all. */
static bool borrow_profile(Experiment *experiment, const Entrant *entrant, BuildCounts *counts,
                           GHashTable **inputs)
{
    BuildCounts given;
    if (!entrant->donor || experiment->profiles_stay_home || !build_is_done(entrant->donor, &given))
        return false;
    progress(PROGRESS_STATUS, "%s: building with the profile of %s", entrant->name,
             entrant->donor->name);
    if (!build_with_borrowed_profile(entrant->recipe, entrant->donor, NULL))
        return false;
    counts->pgo = given.pgo;
    g_hash_table_unref(*inputs);
    *inputs = build_training_inputs(entrant->donor);
    return true;
}

static bool build_with_pgo(Experiment *experiment, Entrant *entrant, BuildCounts *counts,
                           GHashTable **inputs, GError **error)
{
    if (borrow_profile(experiment, entrant, counts, inputs))
        return true;
    bool built = run_stage(entrant, STAGE_INSTRUMENTED, error) &&
                 train(experiment, entrant, *inputs, error) &&
                 build_read_profile(entrant->recipe, &counts->pgo, error) &&
                 run_stage(entrant, STAGE_WITH_PROFILE, error);
    experiment->profiles_stay_home |= built && entrant->donor;
    return built;
}

static bool build(Experiment *experiment, Entrant *entrant, BuildCounts *counts, GError **error)
{
    const Variant *variant = entrant->context.variant;
    g_autoptr(GHashTable) inputs = table_new();
    *counts = (BuildCounts){0};
    return (variant->build.pgo->len ? build_with_pgo(experiment, entrant, counts, &inputs, error)
                                    : run_stage(entrant, STAGE_PLAIN, error)) &&
           (!variant->build.bolt->len ||
            entrant_apply_bolt(experiment, entrant, inputs, &counts->bolt, error)) &&
           build_check(entrant->recipe, error) &&
           build_mark_done(entrant->recipe, *counts, inputs, error);
}

bool entrant_build(Experiment *experiment, Entrant *entrant, GError **error)
{
    const Recipe *recipe = entrant->recipe;
    VariantResult *result = entrant->result;
    Arena *kept = experiment->store->results->arena;
    result->compiler = arena_text(kept, recipe->toolchain->name);
    result->source = arena_take_text(kept, recipe_source_digest(recipe));
    result->flags = arena_take_text(kept, recipe_describe(recipe));
    entrant->context.environment = recipe->environment;
    entrant->context.folder = arena_take_text(experiment->arena, recipe_path(recipe, BUILD_TREE));
    entrant->context.data = arena_take_text(experiment->arena, recipe_path(recipe, BUILD_DATA));

    layouts_restore(recipe);
    BuildCounts counts;
    double started = seconds_now();
    if (build_is_done(recipe, &counts))
        progress(PROGRESS_STEP, "%s: already built", entrant->name);
    else if (build(experiment, entrant, &counts, error))
        progress(PROGRESS_STEP, "%s: built in %s", entrant->name,
                 format_duration(seconds_now() - started).text);
    else
        return false;
    result->pgo_functions = counts.pgo.functions;
    result->pgo_executed = counts.pgo.executed;
    result->bolt_functions = counts.bolt.functions;
    result->bolt_executed = counts.bolt.executed;
    result->trained_on = arena_take_list(kept, strings_new());
    strings_add_all(result->trained_on, recipe->spec->pgo);
    EACH (const char, name, recipe->spec->bolt)
        strings_include(result->trained_on, name);
    entrant_note_bolt(experiment, entrant);
    entrant->proof = arena_keep(experiment->arena, proof_new(recipe), (GDestroyNotify)proof_free);
    return true;
}
