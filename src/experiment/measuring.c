#include "experiment/measuring.h"

#include "base/progress.h"
#include "building/own_files.h"
#include "experiment/account_notes.h"
#include "experiment/meant.h"
#include "experiment/own_pages.h"
#include "experiment/relinking.h"
#include "experiment/resuming.h"
#include "experiment/rounds.h"
#include "experiment/slicing_safety.h"
#include "schedule/long_runs.h"
#include "schedule/schedule.h"

/* Screening cannot afford to reuse layouts. */
static int layouts_for(const Measuring *measuring, const Task *task)
{
    int asked = measuring->plan->settings.layouts;
    return !measuring->project || (task->instrument && !task->instrument->changes_layouts) ||
                   asked == 1
               ? 1
           : task->policy.screens ? AUTOMATIC
                                  : asked;
}

static Resuming resuming_for(const Measuring *measuring, const Task *task)
{
    Resuming resuming = {.store = measuring->store,
                         .project = measuring->project,
                         .purpose = task->purpose,
                         .simulated = task->counts,
                         .settings = measuring->plan->settings,
                         .seed = measuring->seed,
                         .relinks = layouts_for(measuring, task) != 1,
                         .fresh = measuring->plan->fresh ||
                                  (task->instrument && task->instrument->wrapper)};
    if (task->purpose) {
        resuming.settings.rounds = AUTOMATIC;
        /* So that a verdict rests on layouts which the choice of its variants has not met. */
        resuming.seed ^= g_str_hash(task->purpose);
    }
    return resuming;
}

/* Empty for a cell that the task passes over. */
static MetricSet judged_in(const Task *task, const ActiveCell *cell)
{
    if (task->counts)
        return (MetricSet){.has[METRIC_INSTRUCTIONS] = cell->counts};
    return task->instrument || (task->purpose && !task->only_judged && !metrics_any(cell->judged))
               ? metrics_only(METRIC_OWN)
               : cell->judged;
}

/* The kernel knows only the peak of the largest process. Where memory is spread over several, they
 * must be watched. That costs a run some time, so unless memory is judged, it is left out instead.
 */
static MemoryWay memory_way(const ActiveCell *cell)
{
    bool is_spread = false;
    EACH (const CellVariant, entry, cell->variants)
        is_spread |= entry->first->spreads_memory;
    return !is_spread                             ? MEMORY_OF_KERNEL
           : cell->judged.has[METRIC_PEAK_MEMORY] ? MEMORY_WATCHED
                                                  : MEMORY_OMITTED;
}

static char *find_obstacle(const Task *task, const ActiveCell *cell, const CellVariantList *entries)
{
    bool judges_a_tail = false;
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        judges_a_tail |= cell->judged.has[metric] && metric_info[metric].is_tail;
    const char *own =
        task->counts       ? "valgrind counts its instructions"
        : task->instrument ? "it is being looked into"
        : cell->fixed_rate ? "it is held at a fixed rate"
        : memory_way(cell) == MEMORY_WATCHED && !workload_has_server(cell->cell.workload)
            ? "the memory of its processes is watched"
        : judges_a_tail ? "slices would move the tail that is judged"
                        : NULL;
    char *found = own ? g_strdup(own) : slicing_obstacle(entries);
    return found || cell_keeps_own_time(cell) ? found : g_strdup(WORDS_REAL_TIMERS);
}

static LongRun long_run_for(const Task *task, const ActiveCell *cell, const CellVariant *entry)
{
    const Workload *workload = cell->cell.workload;
    return task->instrument || task->policy.screens                               ? LONG_NONE
           : deployment_has_shortcuts(entry->first->deployment)                   ? LONG_AS_WRITTEN
           : !workload_keeps_services(workload) || !workload_has_server(workload) ? LONG_NONE
           : cell_restarts_services(cell) ? LONG_STARTS_IN_TURN
                                          : LONG_START;
}

static ScheduledCell *schedule_cell(Arena *arena, const Resuming *resuming, const Task *task,
                                    ActiveCell *cell, const ActiveVariantList *variants)
{
    const Workload *workload = cell->cell.workload;
    CellVariantList *entries = arena_list(arena);
    bool restarts = cell_restarts_services(cell);
    FirstLook *looks = arena_keep(arena, g_new(FirstLook, variants->len), g_free);
    EACH (const ActiveVariant, variant, variants) {
        list_add(entries, cell_variant(cell, variant));
        const FirstRun *first = AT(entries, variant_index)->first;
        deployment_set_restarts(first->deployment, restarts);
        deployment_set_warmup(first->deployment, resuming->settings.warmup);
        deployment_watch_crashes(first->deployment,
                                 task->instrument ? (CrashWatch){0} : meant_crash_watch(cell));
        deployment_set_memory(first->deployment, memory_way(cell));
        deployment_set_turns(first->deployment, !task->instrument && cell_keeps_own_time(cell));
        const Sample *sample = first_run_sample(first);
        looks[variant_index] = (FirstLook){sample_get(sample, METRIC_WALL_TIME),
                                           first->watch.client->idles, sample->output_hash};
    }
    g_autoptr(Strings) unmoved = strings_new();
    RoundCell *handle = arena_make(arena, RoundCell);
    *handle = (RoundCell){
        .cell = cell,
        .variants = entries,
        .moving =
            task->instrument
                ? arena_list(arena)
                : arena_take_list(arena, own_pages_choose(entries, resuming->relinks, unmoved))};
    LongRun long_run = long_run_for(task, cell, AT(entries, 0));
    int long_run_from = long_run_needed_from(long_run, entries->len, task->policy.settings);
    ScheduledCell *scheduled =
        scheduled_cell_new(arena, series_join(resuming, cell, entries, unmoved, long_run_from));
    scheduled->handle = handle;
    scheduled->looks = looks;
    scheduled->obstacle = arena_take_text(arena, find_obstacle(task, cell, entries));
    scheduled->needs_own_cpus = needs_own_cpus(entries);
    scheduled->prints_any_number = workload->metric.kind == BY_MATCH || cell->rules->is_suite;
    scheduled->prints_metric = metric_is_printed(&workload->metric);
    scheduled->is_suite = cell->rules->is_suite;
    scheduled->probed = &cell->probed;
    scheduled->setup = deployment_setup_id(AT(entries, 0)->first->deployment);
    scheduled->has_server = workload->services->len;
    scheduled->state.long_run = long_run;
    handle->all_have_setup_processes = true;
    EACH (const CellVariant, entry, entries)
        handle->all_have_setup_processes &=
            deployment_setup_has_processes(entry->first->deployment);
    handle->warms_briefly =
        resuming->settings.warmup.runs <= 1 && resuming->settings.warmup.seconds == 0;
    scheduled->keeps_servers = workload_keeps_services(workload) && !restarts &&
                               !(task->instrument && task->instrument->wrapper);
    return scheduled;
}

static ScheduledCellList *schedule_cells(Arena *arena, const Measuring *measuring,
                                         Resuming *resuming, const Task *task,
                                         const ActiveVariantList *variants)
{
    ScheduledCellList *cells = arena_list(arena);
    int kept_rounds = 0;
    EACH (ActiveCell, cell, measuring->cells) {
        if (!variants->len || (task->cell && task->cell != &cell->cell) ||
            (task->workloads && !strings_have(task->workloads, cell->cell.workload->name)))
            continue;
        if (!metrics_any(resuming->judged = judged_in(task, cell)))
            continue;
        ScheduledCell *scheduled = schedule_cell(arena, resuming, task, cell, variants);
        list_add(cells, scheduled);
        resuming->seed = scheduled->state.series->seed;
        kept_rounds += scheduled->state.series->counted;
    }
    if (kept_rounds)
        progress(PROGRESS_STEP, "going on from %d stored rounds%s", kept_rounds,
                 task->instrument ? "" : "; --fresh would measure anew");
    return cells;
}

/* What is relinked has no debug information anyway. */
static bool run_wrapped(const Schedule *schedule, const ActiveVariantList *variants, GError **error)
{
    bool ran = true;
    EACH (const ActiveVariant, variant, variants)
        ran = ran && (!variant->build || own_files_suit_valgrind(variant->build->proof, error));
    ran = ran && schedule_run(schedule, error);
    EACH (const ActiveVariant, variant, variants)
        if (variant->build && !variant->build->layouts)
            own_files_restore(variant->build->recipe);
    return ran;
}

SeriesList *measure(const Measuring *measuring, const Task *task, const ActiveVariantList *variants,
                    GError **error)
{
    Store *store = measuring->store;
    Resuming resuming = resuming_for(measuring, task);
    bool any = false;
    EACH (const ActiveCell, cell, measuring->cells)
        any |= metrics_any(judged_in(task, cell));
    if (!any)
        return arena_list(measuring->arena);
    if (resuming.relinks && !relinking_prepare(measuring->arena, store, measuring->launcher,
                                               measuring->cells, variants, task->instrument, error))
        return NULL;
    if (!resuming.relinks && !task->instrument && store->session->variants->len > 1)
        store_add_note(store, "one-layout",
                       "Each program was measured in one code layout. " ONE_LAYOUT_MEANING);

    g_autoptr(Arena) arena = arena_new();
    BuildList *relinked = arena_list(arena);
    EACH (const ActiveVariant, variant, variants)
        if (resuming.relinks && variant->build->layouts && !list_has(relinked, variant->build))
            list_add(relinked, variant->build);
    const ScheduledCellList *cells = schedule_cells(arena, measuring, &resuming, task, variants);
    Rounds rounds = {.store = store,
                     .launcher = measuring->launcher,
                     .instrument = task->instrument,
                     .relinked = relinked,
                     .seed = resuming.seed};
    Schedule schedule = {store,
                         task->policy,
                         rounds_backend(&rounds),
                         measuring->plan->settings.design,
                         layouts_for(measuring, task),
                         cells};
    if (!(task->instrument && task->instrument->wrapper ? run_wrapped(&schedule, variants, error)
                                                        : schedule_run(&schedule, error)))
        return NULL;
    EACH (const ScheduledCell, cell, cells)
        EACH (const CellVariant, entry, ((const RoundCell *)cell->handle)->variants)
            note_accounts(store, entry);
    SeriesList *series = arena_list(measuring->arena);
    EACH (const ScheduledCell, cell, cells)
        list_add(series, cell->state.series);
    return store_check(store, error) ? series : NULL;
}
