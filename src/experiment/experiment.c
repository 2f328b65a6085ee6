#include "experiment/experiment.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/units.h"
#include "experiment/building.h"
#include "experiment/machine.h"
#include "experiment/own_code.h"
#include "experiment/relinking.h"
#include "experiment/resuming.h"
#include "experiment/schedule.h"
#include "experiment/warmup.h"
#include "process/interrupt.h"

#include <sys/resource.h>

enum { DESCRIPTORS_FOR_COPIES = 8 * MAX_COPIES };

void entrant_leave_setups(Entrant *entrant)
{
    g_autoptr(Strings) folders = strings_new();
    EACH (const Setup, setup, entrant->setups)
        if (setup->data)
            strings_add(folders, setup->data);
    list_truncate(entrant->setups, 0);
    EACH (const char, folder, folders)
        tree_remove(folder, NULL);
}

bool entrant_fail(Experiment *experiment, Entrant *entrant, const char *context, GError **problem,
                  GError **error)
{
    if (!interrupt_check(error))
        return false;
    const char *message =
        arena_printf(experiment->store->results->arena, "%s%s%s", context ? context : "",
                     context ? ": " : "", (*problem)->message);
    entrant->result->error = message;
    progress(PROGRESS_WARNING, "%s failed: %s", entrant->name, message);
    store_put_variant(experiment->store, entrant->result);
    return true;
}

VariantList *plan_variants(const Plan *plan)
{
    g_autoptr(Arena) arena = arena_new();
    VariantResultList *all = arena_list(arena);
    VariantList *variants = list_new();
    EACH (const Variant, variant, plan->study->variants) {
        VariantResult *result = variant_result_new(arena, variant->name);
        result->against = variant->against;
        list_add(all, result);
    }
    g_autoptr(VariantResultList) selected = question_select(plan->question, all);
    /* Any script may rely on $BASELINE_BUILD. */
    EACH (const Variant, variant, plan->study->variants)
        if (FIND(selected, name, variant->name) || (!variant_index && plan->work))
            list_add(variants, variant);
    return variants;
}

static void begin_session(Experiment *experiment)
{
    const Plan *plan = experiment->plan;
    const Study *study = plan->study;
    Arena *kept = experiment->store->results->arena;
    Session *session = results_add_session(experiment->store->results);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    session->version = VERSION;
    session->started = arena_take_text(kept, g_date_time_format(now, "%FT%TZ"));
    session->study_name = study->path ? arena_text(kept, path_name(study->path)) : NULL;
    session->study_text = arena_text(kept, study->text);
    session->machine = machine_describe(kept);
    session->settings = plan->settings;
    session->settings.seed = experiment->seed;
    session->study_digest = arena_text(kept, study->digest);
    g_autoptr(VariantList) variants = plan_variants(plan);
    EACH (const Variant, variant, variants) {
        VariantResult *result = variant_result_new(kept, variant->name);
        result->against = arena_text(kept, variant->against);
        list_add(session->variants, result);
    }
    store_begin_session(experiment->store, session);
}

static Entrant *add_entrant(Experiment *experiment, const Variant *variant, VariantResult *result)
{
    Arena *arena = experiment->arena;
    const Study *study = experiment->plan->study;
    Entrant *entrant = arena_make(arena, Entrant);
    *entrant = (Entrant){.name = result->name,
                         .result = result,
                         .setups = arena_take_list(arena, setups_new()),
                         .setup_trace = trace_in(arena),
                         .context = {.variant = variant,
                                     .environment = arena_take_table(arena, environment_inherit()),
                                     .folder = study->folder}};
    g_autoptr(Strings) names = table_sorted_keys(entrant->context.variant->run.env);
    EACH (const char, name, names)
        table_set(entrant->context.environment, name,
                  g_hash_table_lookup(entrant->context.variant->run.env, name));
    list_add(experiment->entrants, entrant);
    return entrant;
}

static bool build_entrants(Experiment *experiment, GError **error)
{

    progress(PROGRESS_STATUS, "reading the source");

    /* All recipes come first, so that edits made during the builds reach no variant. */
    EACH (Entrant, entrant, experiment->entrants) {
        g_autoptr(GError) problem = NULL;
        entrant->recipe = recipe_make(experiment->project, entrant->context.variant, &problem);
        if (!entrant->recipe && !entrant_fail(experiment, entrant, NULL, &problem, error))
            return false;
    }
    EACH (Entrant, entrant, experiment->entrants) {
        g_autoptr(GError) problem = NULL;
        if (entrant->recipe && !entrant_build(experiment, entrant, &problem) &&
            !entrant_fail(experiment, entrant, NULL, &problem, error))
            return false;
    }
    return true;
}

static bool warm_up(Experiment *experiment, GError **error)
{
    const Plan *plan = experiment->plan;
    EACH (const Workload, workload, plan->study->workloads)
        if (workload->measure != NO && question_wants_workload(plan->question, workload->name) &&
            !warm_up_workload(experiment, workload, error))
            return false;
    if (!check_setups_intact(experiment, error))
        return false;
    return !experiment->project || own_code_conclude(experiment, error);
}

static bool measure(Experiment *experiment, GError **error)
{
    if (!relinking_prepare(experiment, error))
        return false;
    EACH (const Entrant, entrant, experiment->entrants)
        store_put_variant(experiment->store, entrant->result);
    contests_join_series(experiment);
    if (!schedule_measure(experiment, error))
        return false;
    EACH (const Entrant, entrant, experiment->entrants)
        EACH (const Setup, setup, entrant->setups)
            if (setup->server_was_killed)
                store_add_note(
                    experiment->store, "server-killed",
                    "The server of %s did not stop in time, and was killed; check its 'stop'.",
                    setup->workload->name);
    return store_check(experiment->store, error);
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
        .entrants = arena_list(arena),
        .contests = arena_list(arena),
        .seed = plan->settings.seed >= 0 ? (uint32_t)plan->settings.seed
                                         : (uint32_t)g_random_int_range(0, 1000000000)};
    allow_many_copies(plan->study);
    begin_session(experiment);
    EACH (VariantResult, result, store->session->variants)
        add_entrant(experiment, FIND(plan->study->variants, name, result->name), result);
    bool ready = (experiment->launcher = launcher_new(error)) &&
                 (!experiment->project || build_entrants(experiment, error)) &&
                 warm_up(experiment, error);
    return ready ? g_steal_pointer(&experiment) : NULL;
}

void experiment_free(Experiment *experiment)
{
    if (!experiment)
        return;
    launcher_free(experiment->launcher);
    EACH (Entrant, entrant, experiment->entrants) {
        entrant_leave_setups(entrant);
        layouts_free(entrant->layouts);
    }
    project_free(experiment->project);
    arena_free(experiment->arena);
    g_free(experiment);
}

bool experiment_run(const Plan *plan, Store *store, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_start(plan, store, error);
    return experiment && measure(experiment, error);
}

Entrant *experiment_admit(Experiment *experiment, const Variant *variant, const Recipe *donor,
                          GError **error)
{
    Entrant *entrant = add_entrant(
        experiment, variant, variant_result_new(experiment->store->results->arena, variant->name));
    entrant->donor = donor;
    g_autoptr(GError) problem = NULL;
    if (!(entrant->recipe = recipe_make(experiment->project, variant, &problem)) ||
        !entrant_build(experiment, entrant, &problem))
        return entrant_fail(experiment, entrant, NULL, &problem, error) ? entrant : NULL;
    return warm_up_entrant(experiment, entrant, error) &&
                   own_code_conclude_for(experiment, entrant, error)
               ? entrant
               : NULL;
}

Seat *contest_seat(const Contest *contest, const Entrant *entrant)
{
    EACH (Seat, seat, contest->seats)
        if (seat->entrant == entrant)
            return seat;
    return NULL;
}
