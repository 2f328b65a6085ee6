#include "experiment/building.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/units.h"
#include "build/build.h"
#include "experiment/warmup.h"

/* Counting makes a program slower, above all one with threads. */
#define INSTRUMENTED_SLOWDOWN 20

static bool train_on(Experiment *experiment, Entrant *entrant, const Workload *workload,
                     GHashTable *inputs, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const OutputRules *rules = output_rules_new(arena, workload);
    GPtrArray *combinations = params_combine(arena, workload->sweeps);
    EACH (const Params, params, combinations) {
        const char *label = arena_take_text(arena, params_label(workload->name, params));
        progress(PROGRESS_STATUS, "%s: training on %s", entrant->name, label);
        Seat seat = {.entrant = entrant};
        bool ran = seat_set_up(arena, &seat, workload, params, rules, error);
        if (ran)
            seat.runner->timeout *= INSTRUMENTED_SLOWDOWN;
        ran = ran && seat_first_run(experiment, &seat, NULL, error) &&
              (!seat.runner->station->server_was_killed ||
               fail(error, "the server had to be stopped with SIGKILL, which loses its profile; "
                           "check its 'stop'")) &&
              station_stop_server(seat.runner->station, NULL, error);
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
    entrant->site.training = true;
    EACH (const char, name, entrant->site.variant->pgo)
        trained = trained &&
                  train_on(experiment, entrant,
                           find_named(experiment->plan->study->workloads, name), inputs, error);
    entrant->site.training = false;
    entrant_leave_stations(entrant);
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

static bool build(Experiment *experiment, Entrant *entrant, ProfileCounts *counts, GError **error)
{
    g_autoptr(GHashTable) inputs = table_new();
    *counts = (ProfileCounts){0};
    bool built = !entrant->site.variant->pgo->len
                     ? run_stage(entrant, STAGE_PLAIN, error)
                     : run_stage(entrant, STAGE_INSTRUMENTED, error) &&
                           train(experiment, entrant, inputs, error) &&
                           build_read_profile(entrant->recipe, counts, error) &&
                           run_stage(entrant, STAGE_WITH_PROFILE, error);
    return built && build_mark_done(entrant->recipe, *counts, inputs, error);
}

bool entrant_build(Experiment *experiment, Entrant *entrant, GError **error)
{
    const Recipe *recipe = entrant->recipe;
    VariantResult *result = entrant->result;
    Arena *kept = experiment->store->results->arena;
    result->compiler = arena_text(kept, recipe->toolchain->name);
    result->flags = arena_take_text(kept, recipe_describe(recipe));
    entrant->site.environment = recipe->environment;
    entrant->site.folder = arena_take_text(experiment->arena, recipe_path(recipe, BUILD_TREE));
    entrant->site.data = arena_take_text(experiment->arena, recipe_path(recipe, BUILD_DATA));

    layouts_restore(recipe);
    ProfileCounts counts;
    double started = seconds_now();
    if (build_is_done(recipe, &counts))
        progress(PROGRESS_STEP, "%s: already built", entrant->name);
    else if (build(experiment, entrant, &counts, error))
        progress(PROGRESS_STEP, "%s: built in %s", entrant->name,
                 format_duration(seconds_now() - started).text);
    else
        return false;
    result->pgo_functions = counts.functions;
    result->pgo_executed = counts.executed;
    EACH (const char, name, recipe->variant->pgo)
        g_ptr_array_add(result->trained_on, (void *)arena_text(kept, name));
    entrant->proof = arena_keep(experiment->arena, proof_new(recipe), (GDestroyNotify)proof_free);
    return true;
}
