#include "experiment/training.h"

#include "base/progress.h"
#include "base/words.h"
#include "experiment/likely_fix.h"

bool run_context_for(Arena *arena, const Recipe *recipe, const RunSpec *spec, RunContext *context,
                     GError **error)
{
    GHashTable *environment = arena_take_table(arena, recipe_run_environment(recipe, spec, error));
    if (!environment)
        return false;
    g_autoptr(Strings) libraries = strings_new();
    EACH (const char, library, spec->preload) {
        char *name = words_substitute(library, environment, error);
        if (!name)
            return false;
        list_add(libraries, name);
    }
    *context = (RunContext){.spec = spec,
                            .environment = environment,
                            .folder = arena_take_text(arena, recipe_start_folder(recipe)),
                            .data = arena_take_text(arena, recipe_path(recipe, BUILD_DATA)),
                            .preload = arena_take_list(arena, g_steal_pointer(&libraries))};
    return true;
}

Training *training_new(const Recipe *recipe, Launcher *launcher, Inputs *seen, bool for_pgo,
                       GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Training) training = arena_make(arena, Training);
    *training = (Training){arena, recipe, launcher, {0}, setups_new(arena), seen, trace_in(arena)};
    /* The profile belongs to the build, and so must not depend on which variant asks for it. */
    RunSpec *spec = arena_make(arena, RunSpec);
    *spec = (RunSpec){
        .env = recipe->spec->env, .vars = recipe->spec->vars, .preload = arena_list(arena)};
    if (!run_context_for(arena, recipe, spec, &training->context, error))
        return NULL;
    training->context.training = for_pgo;
    return g_steal_pointer(&training);
}

void training_free(Training *training)
{
    if (!training)
        return;
    setups_clear(training->setups);
    arena_free(training->arena);
}

CellList *training_cells(Training *training, const Strings *names)
{
    CellList *cells = arena_list(training->arena);
    EACH (const char, name, names) {
        const CellList *own = workload_cells(
            training->arena, FIND(training->recipe->project->study->workloads, name, name));
        list_extend(cells, own);
    }
    return cells;
}

void training_allow_for_counting(Deployment *deployment)
{
    deployment_set_timeout(deployment, INSTRUMENTED_SLOWDOWN * deployment_timeout(deployment));
}

static bool check_saved(const FirstRun *first, GError **error)
{
    EACH (const ProcessSpec, service, first->workload->services) {
        g_autofree char *who = service_for_people(service);
        Failure failure = {.kind = FAILURE_STAYED,
                           .process = g_intern_string(service->name),
                           .phase = PHASE_STOPPING};
        if (service->measured && deployment_account(first->deployment, service_index)->was_killed)
            return fail_as(error, failure,
                           "%s had to be stopped with SIGKILL, which loses its profile; check its "
                           "'stop'",
                           who);
    }
    return true;
}

static bool run(const Training *training, FirstRun *first, GError **error)
{
    const Watch *watch = &first->watch;
    bool counts = training->context.training;
    watch->client->wants_ends = watch->server->wants_ends = watch->apart->wants_ends = counts;
    if (counts)
        training_allow_for_counting(first->deployment);
    return first_run_make(first, training->launcher, error) &&
           (!counts || check_saved(first, error));
}

FirstRun *training_run(Training *training, const Cell *cell, GError **error)
{
    progress(PROGRESS_STATUS, "%s: training on %s", training->recipe->name, cell->label);
    Deployment *deployment =
        deployment_new(training->arena, training->setups, &training->context, cell,
                       output_rules_new(training->arena, cell->workload), error);
    FirstRun *first = deployment ? first_run_new(training->arena, deployment) : NULL;
    if (!first || !run(training, first, error)) {
        explain_failure(training->recipe, cell->workload, error);
        g_prefix_error(error, "training on %s: ", cell->label);
        return NULL;
    }
    g_autoptr(Trace) trace = first_run_whole_trace(first);
    inputs_add_files(training->seen, trace, recipe_places(training->recipe));
    trace_merge(training->trace, trace);
    return first;
}
