#include "experiment/building.h"

#include "base/files.h"
#include "base/mark.h"
#include "base/progress.h"
#include "base/units.h"
#include "building/build.h"
#include "building/file_state.h"
#include "building/own_files.h"
#include "building/profile.h"
#include "experiment/bolt_training.h"
#include "experiment/training.h"

#include <math.h>

/* With less than that left, the build is no longer what its name claims. */
#define MOST_LOST_SHARE 0.5

/* Notes the loss in `finished`, or fails if it is too large. Frees its description. */
static bool bear(Finished *finished, ProfileLoss loss, GError **error)
{
    g_autofree char *description = loss.description;
    if (loss.share >= MOST_LOST_SHARE)
        return fail(error, "most of the profile is missing, since %s", description);
    if (description)
        replace_text(&finished->lost, finished->lost
                                          ? g_strconcat(finished->lost, "; and ", description, NULL)
                                          : g_strdup(description));
    return true;
}

static Strings *own_files_in(const Trace *trace, const Recipe *recipe)
{
    Strings *own = strings_new();
    g_autoptr(Strings) paths = table_sorted_keys(trace->code);
    EACH (const char, path, paths)
        if (path_inside(path, recipe->folder))
            strings_add(own, path_inside(path, recipe->folder));
    return own;
}

static bool train(const Recipe *recipe, Launcher *launcher, Finished *finished, GError **error)
{
    g_autoptr(Training) training = training_new(recipe, launcher, finished->seen, true, error);
    if (!training)
        return false;
    const CellList *cells = training_cells(training, recipe->spec->pgo);
    EACH (const Cell, cell, cells)
        if (!training_run(training, cell, error))
            return false;
    finished->trained = trace_gap(training->trace) ? NULL : own_files_in(training->trace, recipe);
    ProfileLoss loss;
    return profile_saves_read(recipe, training->trace, &loss, error) && bear(finished, loss, error);
}

static bool run_stage(Build *build, Stage stage, GError **error)
{
    static const char *const doing[] = {[STAGE_PLAIN] = "building",
                                        [STAGE_INSTRUMENTED] = "building with counters",
                                        [STAGE_WITH_PROFILE] = "building with the profile"};
    progress(PROGRESS_STATUS, "%s: %s", build->recipe->name, doing[stage]);
    return build_stage(build->recipe, stage, build->finished.seen, error);
}

static bool build_with_pgo(Build *build, const Recipe **donor, Launcher *launcher, GError **error)
{
    const Recipe *recipe = build->recipe;
    Finished *finished = &build->finished;
    g_auto(Finished) given = {0};
    bool offered = *donor && cache_get(*donor, &given, NULL);
    if (offered) {
        progress(PROGRESS_STATUS, "%s: building with the profile of %s", recipe->name,
                 (*donor)->name);
        if (build_with_borrowed_profile(recipe, *donor, finished->seen, NULL)) {
            finished->pgo = given.pgo;
            finished->trained = g_steal_pointer(&given.trained);
            inputs_merge(finished->seen, given.seen);
            return true;
        }
    }
    ProfileLoss unused;
    bool built = run_stage(build, STAGE_INSTRUMENTED, error) &&
                 train(recipe, launcher, finished, error) &&
                 profile_read(recipe, &finished->pgo, error) &&
                 run_stage(build, STAGE_WITH_PROFILE, error) &&
                 profile_find_unused(recipe, &unused, error) && bear(finished, unused, error);
    *donor = built && offered ? NULL : *donor;
    return built;
}

static Strings *paths_used(const Recipe *recipe, const Inputs *seen)
{
    Strings *paths = inputs_gap(seen) ? NULL : inputs_paths(seen);
    for (guint i = paths ? paths->len : 0; i-- > 0;)
        if (file_is_of_system(AT(paths, i)) &&
            !path_inside(AT(paths, i), recipe->project->study->folder))
            list_remove_at(paths, i);
    return paths;
}

static bool build_anew(Build *build, const Recipe **donor, Launcher *launcher, GError **error)
{
    const Recipe *recipe = build->recipe;
    Finished *finished = &build->finished;
    double started = seconds_now();
    *finished = (Finished){.seen = inputs_new()};
    if (!(recipe->spec->pgo->len ? build_with_pgo(build, donor, launcher, error)
                                 : run_stage(build, STAGE_PLAIN, error)) ||
        (recipe->spec->bolt->len &&
         !bolt_train(recipe, launcher, finished->seen, &finished->bolt, error)))
        return false;
    finished->used = paths_used(recipe, finished->seen);
    if (!build_check(recipe, finished->seen, error) || !cache_put(recipe, finished, error))
        return false;
    build->seconds = seconds_now() - started;
    progress(PROGRESS_STEP, "%s: built in %s", recipe->name, format_duration(build->seconds).text);
    if (inputs_gap(finished->seen))
        progress(PROGRESS_WARNING,
                 "%s will be built and measured anew each time, since buildoff cannot see what it "
                 "reads: %s",
                 recipe->name, inputs_gap(finished->seen));
    return true;
}

static bool build_obtain(Arena *arena, Build *build, const Recipe **donor, Launcher *launcher,
                         GError **error)
{
    const Recipe *recipe = build->recipe;
    arena_keep(arena, &build->finished, (GDestroyNotify)finished_clear);
    if (!build_make_links(recipe->project, error))
        return false;
    cache_bring_back(recipe);
    if (!marked_folder_use(recipe->folder, error))
        return false;
    own_files_restore(recipe);
    g_autofree char *change = cache_note_recipe(recipe), *stale = NULL;
    if (cache_get(recipe, &build->finished, &stale)) {
        progress(PROGRESS_STEP, "%s: already built", recipe->name);
    } else {
        if (stale || change)
            progress(PROGRESS_STEP, "%s: building again, since %s", recipe->name,
                     stale ? stale : change);
        if (!build_anew(build, donor, launcher, error))
            return false;
    }
    build->id =
        arena_printf(arena, "%s %s", recipe->key,
                     arena_take_text(arena, build->finished.lost
                                                ? g_uuid_string_random()
                                                : inputs_key_of_contents(build->finished.seen)));
    build->proof = arena_keep(arena, proof_new(recipe), (GDestroyNotify)proof_free);
    return true;
}

/* A study with no `build` needs only a folder for $DATA. The programs that its workloads run are
 * inputs of their series, as any other file is. */
static bool use_installed(Arena *arena, Build *build, GError **error)
{
    if (!marked_folder_use(build->recipe->folder, error))
        return false;
    build->id = "installed";
    build->proof = arena_keep(arena, proof_new(build->recipe), (GDestroyNotify)proof_free);
    return true;
}

double builds_seconds_left(const BuildList *builds)
{
    double seconds = 0, stages_done = 0, stages_left = 0;
    EACH (const Build, build, builds) {
        int stages = build->recipe->spec->pgo->len ? 2 : 1;
        seconds += build->seconds;
        stages_done += build->seconds > 0 ? stages : 0;
        stages_left += build->proof || build->problem ? 0 : stages;
    }
    return stages_done > 0 && stages_left > 0 ? seconds / stages_done * stages_left : (double)NAN;
}

void build_describe(Store *store, const ActiveVariant *variant)
{
    const Build *build = variant->build;
    const Recipe *recipe = build->recipe;
    VariantResult *result = variant->result;
    Arena *kept = store->results->arena;
    result->flags = arena_take_text(kept, recipe_describe(recipe, variant->context.spec));
    if (!recipe->source)
        return;
    result->compiler = arena_text(kept, recipe->toolchain->name);
    result->source = arena_take_text(kept, recipe_source_digest(recipe));
    result->commit = arena_text(kept, recipe->source->commit);
    result->dirty = recipe->source->dirty;
    if (!build->proof)
        return;
    result->pgo_functions = build->finished.pgo.functions;
    result->pgo_executed = build->finished.pgo.executed;
    result->bolt_functions = build->finished.bolt.functions;
    result->bolt_executed = build->finished.bolt.executed;
    result->trained_on = arena_take_list(kept, strings_copy(recipe->spec->pgo));
    EACH (const char, name, recipe->spec->bolt)
        strings_include(result->trained_on, name);
    if (build->finished.lost)
        store_add_note(store, "partial-profile",
                       "The profile of %s is partial, since %s. That code was optimised as if it "
                       "never ran, and the build is not kept for another time.",
                       variant->name, build->finished.lost);
    g_autofree char *empty = strings_join(recipe->source->empty_submodules, ", ");
    if (*empty && recipe->spec->ref)
        store_add_note(store, "empty-submodule",
                       "%s was built without these submodules, which were never fetched: %s.",
                       variant->name, empty);
    g_autofree char *skipped = bolt_skipped(recipe);
    if (*skipped)
        store_add_note(store, "bolt-skipped",
                       "In %s, BOLT left %s alone, since it breaks a computed goto in "
                       "position-independent code. The flags '-fno-pie -no-pie' would lift that "
                       "for a program, at the price of weaker hardening.",
                       variant->name, skipped);
}

bool variant_build(Arena *arena, Store *store, Launcher *launcher, ActiveVariant *variant,
                   const Recipe **donor, GError **error)
{
    Build *build = variant->build;
    if (!build || variant->result->error)
        return true;
    g_autoptr(GError) problem = NULL;
    if (!build->proof && !build->problem &&
        !(build->recipe->source ? build_obtain(arena, build, donor, launcher, &problem)
                                : use_installed(arena, build, &problem))) {
        build->problem = arena_text(arena, problem->message);
        build->failure = failure_in(problem);
    }
    variant->failure = build->failure;
    build_describe(store, variant);
    return !build->problem || variant_fail(store, variant, NULL, build->problem, error);
}
