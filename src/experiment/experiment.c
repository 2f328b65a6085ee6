#include "experiment/experiment.h"

#include "base/files.h"
#include "base/mark.h"
#include "base/progress.h"
#include "base/words.h"
#include "building/configured.h"
#include "building/own_files.h"
#include "experiment/building.h"
#include "experiment/counting.h"
#include "experiment/judging.h"
#include "experiment/machine.h"
#include "experiment/measuring.h"
#include "experiment/own_code.h"
#include "experiment/qualifying.h"
#include "experiment/resuming.h"
#include "experiment/shown_files.h"
#include "experiment/training.h"
#include "experiment/warmup.h"
#include "schedule/verdicts.h"

#include <math.h>
#include <sys/resource.h>

enum { DESCRIPTORS_FOR_COPIES = 8 * MAX_COPIES };

struct Experiment {
    Arena *arena;
    const Plan *plan;
    Store *store;
    Launcher *launcher;
    Project *project; /* NULL for ready-made commands */
    BuildList *builds;
    ActiveVariantList *variants;
    ActiveCellList *cells;
    CellList *plain_cells;   /* the same, for commands to see */
    bool profiles_stay_home; /* a borrowed one was seen to lose counts */
    uint32_t seed;
};

static void begin_session(const Experiment *experiment, const VariantList *variants)
{
    const Plan *plan = experiment->plan;
    const Study *study = plan->study;
    Arena *kept = experiment->store->results->arena;
    Session *session = results_add_session(experiment->store->results);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    session->version = VERSION;
    session->started = arena_take_text(kept, g_date_time_format(now, "%FT%TZ"));
    session->study_name = study->path ? arena_text(kept, path_name(study->path)) : NULL;
    session->study_place = study->path && plan->work
                               ? arena_take_text(kept, place_of_study(study->path, plan->work))
                               : NULL;
    session->study_text = arena_text(kept, study->text);
    session->installed = study->path && !study->build;
    if (plan->command)
        session->command = arena_take_list(kept, strings_copy(plan->command));
    session->machine = machine_describe(kept);
    session->settings = plan->settings;
    session->settings.seed = experiment->seed;
    session->study_digest = arena_text(kept, study->digest);
    EACH (const Variant, variant, variants) {
        VariantResult *result = variant_result_new(kept, variant->name);
        result->against = arena_text(kept, variant->against);
        table_set_all(result->vars, variant->run.vars);
        list_add(session->variants, result);
    }
    store_begin_session(experiment->store, session);
    if (plan->revisions && plan->revisions->remark)
        store_add_note(experiment->store, plan->revisions->fork ? NOTE_FORK_POINT : NOTE_DIVERGED,
                       "%s.", plan->revisions->remark);
    bool shell_added = false;
    EACH (const Variant, variant, variants)
        shell_added |= variant->run.through_shell &&
                       !words_need_shell(processes_command(variant->run.processes, ROLE_CLIENT));
    if (shell_added)
        store_add_note(experiment->store, "shell",
                       "Some commands need a shell, so all were run by sh -c. Its start is part of "
                       "their times.");
}

/* The one that `variant` runs, which need not be built yet. */
static Build *build_for(Experiment *experiment, const Variant *variant, GError **error)
{
    const Variant *owner = study_build_owner(experiment->plan->study, variant);
    EACH (Build, build, experiment->builds)
        if (build->recipe->spec == &owner->build)
            return build;
    const Recipe *recipe = recipe_make(experiment->project, owner, error);
    if (!recipe)
        return NULL;
    Build *build = arena_make(experiment->arena, Build);
    build->recipe = recipe;
    list_add(experiment->builds, build);
    return build;
}

/* Leaves it with a recipe, or failed. */
static ActiveVariant *add_variant(Experiment *experiment, const Variant *variant,
                                  VariantResult *result, GError **error)
{
    Arena *arena = experiment->arena;
    ActiveVariant *active = arena_make(arena, ActiveVariant);
    *active = (ActiveVariant){.name = result->name, .result = result, .setups = setups_new(arena)};
    list_add(experiment->variants, active);
    if (!experiment->project) {
        /* Nothing is kept, so a ready-made command gets all that it would get from the shell. */
        active->context =
            (RunContext){.spec = &variant->run,
                         .environment = arena_take_table(arena, environment_inherit()),
                         .folder = experiment->plan->study->folder};
        g_autoptr(Strings) names = table_sorted_keys(variant->run.env);
        EACH (const char, name, names)
            table_set(active->context.environment, name,
                      g_hash_table_lookup(variant->run.env, name));
        return active;
    }
    g_autoptr(GError) problem = NULL;
    if (!(active->build = build_for(experiment, variant, &problem)) ||
        !run_context_for(arena, active->build->recipe, &variant->run, &active->context, &problem))
        return variant_fail(experiment->store, active, NULL, problem->message, error) ? active
                                                                                      : NULL;
    active->context.number = ++active->build->users;
    return active;
}

static Warmup warmup_of(const Experiment *experiment)
{
    return (Warmup){experiment->arena, experiment->store, experiment->launcher,
                    experiment->plan->settings.warmup};
}

static void add_cells(Experiment *experiment)
{
    const Plan *plan = experiment->plan;
    EACH (const Workload, workload, plan->study->workloads) {
        if (!plan_measures(plan, workload))
            continue;
        const OutputRules *rules = output_rules_new(experiment->arena, workload);
        /* Their parameters become those of series, which outlast the experiment. */
        const CellList *cells = workload_cells(experiment->store->results->arena, workload);
        EACH (const Cell, cell, cells) {
            if (plan->labels && !strings_have(plan->labels, cell->label))
                continue;
            ActiveCell *active = arena_make(experiment->arena, ActiveCell);
            *active = (ActiveCell){
                .cell = *cell, .rules = rules, .variants = arena_list(experiment->arena)};
            list_add(experiment->cells, active);
            list_add(experiment->plain_cells, &active->cell);
        }
    }
}

static bool prepare(Experiment *experiment, const VariantList *variants, GError **error)
{
    Store *store = experiment->store;
    if (experiment->plan->study->build)
        progress(PROGRESS_STATUS, "reading the source");
    /* All recipes come first, so that edits made during the builds reach no variant. */
    EACH (const Variant, variant, variants)
        if (!add_variant(experiment, variant, AT(store->session->variants, variant_index), error))
            return false;
    add_cells(experiment);
    Qualifying qualifying = {experiment->plan, warmup_of(experiment), experiment->builds,
                             experiment->variants, experiment->cells};
    if (!variants_qualify(&qualifying, error))
        return false;
    EACH (ActiveVariant, variant, experiment->variants) {
        if (experiment->project && !own_code_conclude(store, experiment->cells, variant, error))
            return false;
        store_put_variant(store, variant->result);
    }
    for (guint i = 0; experiment->project && i < experiment->cells->len; i++)
        own_code_note_clients(store, AT(experiment->cells, i));
    if (experiment->project)
        shown_files_store(store, experiment->plan->study, experiment->project->work,
                          experiment->builds, experiment->cells);
    return true;
}

/* Only where it is needed, since the workloads inherit the limit. */
static void allow_many_copies(const Study *study)
{
    struct rlimit limit;
    EACH (const Workload, workload, study->workloads) {
        if (workload->copies && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
            limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, DESCRIPTORS_FOR_COPIES));
            setrlimit(RLIMIT_NOFILE, &limit);
        }
    }
}

Experiment *experiment_start(const Plan *plan, Store *store, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Experiment) experiment = g_new(Experiment, 1);
    *experiment = (Experiment){
        .arena = arena,
        .plan = plan,
        .store = store,
        .project = plan->work ? project_new(plan->study, plan->work, plan->output) : NULL,
        .builds = arena_list(arena),
        .variants = arena_list(arena),
        .cells = arena_list(arena),
        .plain_cells = arena_list(arena),
        .seed = plan->settings.seed >= 0 ? (uint32_t)plan->settings.seed
                                         : (uint32_t)g_random_int_range(0, 1000000000)};
    EACH (const Workload, workload, plan->study->workloads)
        if (plan_measures(plan, workload) && !judging_check(plan->question, workload, error))
            return NULL;
    allow_many_copies(plan->study);
    g_autoptr(VariantList) variants = plan_variants(plan);
    begin_session(experiment, variants);
    return (experiment->launcher = launcher_new(error)) && prepare(experiment, variants, error)
               ? g_steal_pointer(&experiment)
               : NULL;
}

void experiment_free(Experiment *experiment)
{
    if (!experiment)
        return;
    launcher_free(experiment->launcher);
    EACH (const ActiveVariant, variant, experiment->variants)
        setups_clear(variant->setups);
    EACH (const Build, build, experiment->builds)
        layouts_free(build->layouts);
    project_free(experiment->project);
    arena_free(experiment->arena);
    g_free(experiment);
}

const VariantResult *experiment_add(Experiment *experiment, const Variant *variant,
                                    const Variant *donor, GError **error)
{
    Store *store = experiment->store;
    if (experiment_result(experiment, variant->name))
        return experiment_result(experiment, variant->name);
    /* Training may read the baseline's client, and the cache must know that as it was built. */
    EACH (const Build, build, experiment->builds)
        if (build->layouts)
            own_files_restore(build->recipe);
    const Build *giver =
        donor && !experiment->profiles_stay_home ? build_for(experiment, donor, NULL) : NULL;
    VariantResult *result = variant_result_new(store->results->arena, variant->name);
    table_set_all(result->vars, variant->run.vars);
    ActiveVariant *active = add_variant(experiment, variant, result, error);
    const Recipe *offered = giver ? giver->recipe : NULL, *usable = offered;
    if (!active ||
        !variant_build(experiment->arena, store, experiment->launcher, active, &usable, error))
        return NULL;
    experiment->profiles_stay_home |= usable != offered;
    Warmup warmup = warmup_of(experiment);
    return warm_up(&warmup, experiment->cells, active, error) &&
                   warmup_check(&warmup, experiment->cells, active, error) &&
                   own_code_conclude(store, experiment->cells, active, error)
               ? result
               : NULL;
}

bool experiment_hold_to_output(Experiment *experiment, const char *name, const char *model,
                               GError **error)
{
    Warmup warmup = warmup_of(experiment);
    EACH (const ActiveCell, cell, experiment->cells)
        if (!warmup_compare_output(&warmup, cell, FIND(experiment->variants, name, name),
                                   FIND(experiment->variants, name, model), error))
            return false;
    return true;
}

bool experiment_discard(Experiment *experiment, const char *name, GError **error)
{
    ActiveVariant *variant = FIND(experiment->variants, name, name);
    EACH (const ActiveCell, cell, experiment->cells)
        if (cell_variant(cell, variant))
            list_remove(cell->variants, cell_variant(cell, variant));
    setups_clear(variant->setups);
    list_remove(experiment->variants, variant);
    if (!variant->build || variant->build->users > 1)
        return true;
    const Recipe *recipe = variant->build->recipe;
    bool source_is_used = false;
    EACH (const ActiveVariant, other, experiment->variants)
        source_is_used |=
            other->build && g_str_equal(other->build->recipe->source->hash, recipe->source->hash);
    configured_forget(recipe);
    return marked_folder_remove(recipe->folder, error) &&
           (source_is_used || project_drop_source(experiment->project, recipe->source, error));
}

const SeriesList *experiment_measure(Experiment *experiment, const Task *task, GError **error)
{
    g_autoptr(ActiveVariantList) variants = list_new();
    for (guint i = 0; i < (task->variants ? task->variants->len : experiment->variants->len); i++) {
        ActiveVariant *variant = task->variants
                                     ? FIND(experiment->variants, name, AT(task->variants, i))
                                     : AT(experiment->variants, i);
        if (!variant->result->error)
            list_add(variants, variant);
    }
    Measuring measuring = {experiment->arena, experiment->plan,     experiment->project,
                           experiment->store, experiment->launcher, experiment->seed,
                           experiment->cells};
    return measure(&measuring, task, variants, error);
}

const SeriesList *experiment_measure_judged(Experiment *experiment, const Task *task,
                                            GError **error)
{
    Task timing = *task, counting = *task;
    timing.only_judged = true;
    EACH (const ActiveCell, cell, experiment->cells)
        counting.counts |= cell->counts;
    SeriesList *all = arena_list(experiment->arena);
    if (counting.counts && !(counting.instrument = counting_instrument(experiment->arena, error)))
        return NULL;
    const Task *const tasks[] = {&counting, &timing};
    for (size_t i = !counting.counts; i < G_N_ELEMENTS(tasks); i++) {
        const SeriesList *series = experiment_measure(experiment, tasks[i], error);
        if (!series)
            return NULL;
        list_extend(all, series);
    }
    return all;
}

/* It comes before any relinking, which would not change a count. Where there are timed rounds too,
 * it has up to half of the budget. */
static bool count_instructions(Experiment *experiment, Verdicts *verdicts, GError **error)
{
    bool counts = false, times = false;
    EACH (const ActiveCell, cell, experiment->cells) {
        counts |= cell->counts;
        times |= metrics_any(cell->judged);
    }
    if (!counts)
        return true;
    double budget = settings_budget(&verdicts->settings);
    Verdicts own = *verdicts;
    own.settings.budget = times ? budget / 2 : budget;
    Task task = {.policy = verdicts_policy(&own),
                 .purpose = "counting instructions",
                 .instrument = counting_instrument(experiment->arena, error),
                 .counts = true};
    const SeriesList *counted =
        task.instrument ? experiment_measure(experiment, &task, error) : NULL;
    double spent = 0;
    for (guint i = 0; counted && i < counted->len; i++)
        spent += AT(counted, i)->seconds;
    verdicts->settings.budget = fmax(budget - spent, budget / 2);
    return counted;
}

bool experiment_judge(Experiment *experiment, GError **error)
{
    const Plan *plan = experiment->plan;
    Verdicts verdicts = {.store = experiment->store,
                         .settings = plan->settings,
                         .question = plan->question,
                         .guards = plan->guards,
                         .max_loss = plan->study->tune.max_loss,
                         .patience = plan->patience,
                         .times_one_alone = !plan->study->build};
    return count_instructions(experiment, &verdicts, error) &&
           experiment_measure(experiment, &(Task){.policy = verdicts_policy(&verdicts)}, error);
}

bool experiment_run(const Plan *plan, Store *store, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_start(plan, store, error);
    return experiment && experiment_judge(experiment, error);
}

const Plan *experiment_plan(const Experiment *experiment)
{
    return experiment->plan;
}

const Session *experiment_session(const Experiment *experiment)
{
    return experiment->store->session;
}

const CellList *experiment_cells(const Experiment *experiment)
{
    return experiment->plain_cells;
}

const VariantResult *experiment_result(const Experiment *experiment, const char *name)
{
    const ActiveVariant *variant = FIND(experiment->variants, name, name);
    return variant ? variant->result : NULL;
}

int64_t experiment_build_bytes(const Experiment *experiment, const char *name)
{
    const Build *build = FIND(experiment->variants, name, name)->build;
    return build ? tree_size(build->recipe->folder) + tree_size(build->recipe->source->snapshot)
                 : 0;
}

const Proof *experiment_proof(const Experiment *experiment, const char *name)
{
    return FIND(experiment->variants, name, name)->build->proof;
}

const Proof *experiment_studied_code(const Experiment *experiment, const char *name)
{
    return own_code_studied(experiment->arena, experiment->cells,
                            FIND(experiment->variants, name, name)->build);
}

Preloading experiment_preloading(const Experiment *experiment, const char *name)
{
    return own_code_preloading(experiment->arena, experiment->cells,
                               FIND(experiment->variants, name, name));
}

const Sample *experiment_first_sample(const Experiment *experiment, const char *name,
                                      const Cell *cell)
{
    const ActiveCell *active = AT(experiment->cells, list_index(experiment->plain_cells, cell));
    return first_run_sample(cell_variant(active, FIND(experiment->variants, name, name))->first);
}

double experiment_run_seconds(const Experiment *experiment, const char *name)
{
    double seconds = 0;
    EACH (const ActiveCell, cell, experiment->cells)
        seconds += cell_variant(cell, FIND(experiment->variants, name, name))->expected;
    return seconds;
}

char *experiment_key(const Experiment *experiment, const char *name)
{
    const ActiveVariant *variant = FIND(experiment->variants, name, name);
    g_autoptr(Inputs) inputs = inputs_new();
    EACH (const ActiveCell, cell, experiment->cells)
        inputs_add_run(inputs, cell_variant(cell, variant));
    return inputs_key(inputs);
}
