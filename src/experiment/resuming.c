#include "experiment/resuming.h"

#include "analysis/collect.h"
#include "base/overhead.h"
#include "base/progress.h"

static bool is_relinked(const Resuming *resuming, const CellVariant *entry)
{
    return resuming->relinks && entry->variant->build && entry->variant->build->layouts;
}

void inputs_add_run(Inputs *inputs, const CellVariant *entry)
{
    const ActiveVariant *variant = entry->variant;
    g_autoptr(Arena) arena = arena_new();
    Strings *parts = arena_take_list(arena, strings_new());
    strings_add(parts, variant->build->id);
    EACH (const OwnFile, file, entry->own)
        strings_add(parts, file->link->code->hash);
    inputs_add(inputs, arena_printf(arena, "the build of %s", variant->name),
               arena_take_text(arena, strings_join(parts, " ")));
    inputs_add(inputs, arena_printf(arena, "the way that %s is run", variant->name),
               arena_take_text(arena, run_spec_digest(variant->context.spec)));
    g_autoptr(Trace) trace = first_run_whole_trace(entry->first);
    inputs_add_files(inputs, trace, recipe_places(variant->build->recipe));
}

/* Everything that could change what a run measures. */
static Inputs *gather_inputs(const Resuming *resuming, const ActiveCell *active,
                             const CellVariantList *variants)
{
    const Cell *cell = &active->cell;
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    const Machine *machine = &resuming->store->session->machine;
    g_autoptr(Strings) names = strings_new(), relinked = strings_new();
    Inputs *inputs = inputs_new();
    EACH (const CellVariant, entry, variants) {
        strings_add(names, entry->variant->name);
        if (is_relinked(resuming, entry))
            strings_add(relinked, entry->variant->name);
        inputs_add_run(inputs, entry);
    }
    g_autofree char *list = strings_join(names, "\n"),
                    *place = g_strjoin("\n", machine->host, machine->cpu, machine->system, NULL),
                    *moved = strings_join(relinked, "\n"),
                    *layouts = g_strdup_printf("%d", resuming->settings.layouts),
                    *warmup = g_strdup_printf("%d %g", MAX(1, resuming->settings.warmup.runs),
                                              resuming->settings.warmup.seconds);
    const char *const given[][2] = {{"its name", cell->label},
                                    {"its purpose", resuming->purpose},
                                    {"the workload", cell->workload->definition},
                                    {"the list of variants", list},

                                    {"the machine", place},
                                    {"'design'", design_names[resuming->settings.design]},
                                    {"'layouts'", layouts},
                                    {"'warmup'", warmup},
                                    {"which builds are relinked", moved}};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        inputs_add(inputs, given[i][0], given[i][1]);
    g_autoptr(Strings) metrics = metrics_names(resuming->judged);
    g_autofree char *judged = strings_join(metrics, " ");
    inputs_add(inputs, "what is judged", judged);
    inputs_add(inputs, "whether its rate is fixed", active->fixed_rate ? "yes" : "no");
    inputs_add_variables(inputs, resuming->project->environment);
    return inputs;
}

/* A sign that something has changed which could not be seen, such as what a socket answers. */
static bool output_has_changed(const Series *series, int position, const CellVariant *entry)
{
    if ((guint)position >= series->first_outputs->len)
        return false;
    uint64_t hash = g_ascii_strtoull(AT(series->first_outputs, position), NULL, 16);
    bool steady = series->rounds->len > 0;
    for (guint i = 0; i < series->samples->len; i++) {
        const Sample *sample = SAMPLE(series, i);
        steady &=
            sample->variant != position || sample->status != RUN_OK || sample->output_hash == hash;
    }
    return steady && hash != first_run_sample(entry->first)->output_hash;
}

/* Why a series with the same inputs cannot go on; or NULL. */
static char *find_objection(const Resuming *resuming, const Series *series,
                            const CellVariantList *variants)
{
    const Settings *settings = &resuming->settings;
    if (settings->seed >= 0 && resuming->seed != series->seed)
        return g_strdup("'seed' changed");
    if (settings->rounds != AUTOMATIC && settings->rounds < series->counted)
        return g_strdup("fewer rounds are asked for than are stored");
    for (guint i = 0; i < series->rounds->len; i++)
        if (ROUND(series, i)->killed)
            return g_strdup("a run was killed last time");
    EACH (const CellVariant, entry, variants) {
        const char *name = entry->variant->name;
        if (series->variants->len != variants->len ||
            !g_str_equal(AT(series->variants, entry_index), name))
            return g_strdup("its stored list of variants is damaged");
        g_autofree char *failure = series_failure(series, (int)entry_index);
        if (failure)
            return g_strdup_printf("%s failed last time", name);
        if (output_has_changed(series, (int)entry_index, entry))
            return g_strdup_printf("the output of %s changed", name);
    }
    return NULL;
}

static char *describe_conditions(const ActiveCell *cell, const Deployment *deployment)
{
    const Workload *workload = cell->cell.workload;
    const ToolReader *tool = cell->rules->tool;
    const ProcessSpec *client = processes_find(workload->processes, ROLE_CLIENT);
    g_autoptr(Strings) parts = strings_new();
    if (workload->services->len && !workload_keeps_services(workload))
        strings_add(parts, "a new server for each run");
    else if (workload->services->len && cell_restarts_services(cell))
        strings_add(parts, "a new server for each run and its warm-up");
    EACH (const ProcessSpec, service, workload->services)
        if (service->for_each_run && workload_keeps_services(workload))
            strings_addf(parts, "a new %s for each run", service->name);
    EACH (const ProcessSpec, service, workload->services)
        if (service->measured && !g_str_equal(service->name, SERVER_NAME))
            strings_addf(parts, "%s counted as part of the server", service->name);
    if (client && client->cpus)
        strings_addf(parts, "run pinned to CPU %s", client->cpus);
    EACH (const ProcessSpec, service, workload->services)
        if (service->cpus)
            strings_addf(parts, "%s pinned to CPU %s", service->name, service->cpus);
    if (client && tool && tool->length_variable && !strstr(client->command, "min_time"))
        strings_addf(parts, "%s=%s", tool->length_variable,
                     deployment_variable(deployment, tool->length_variable));
    return parts->len ? strings_join(parts, ", ") : NULL;
}

/* `key` may be NULL for one that nothing will go on from. */
static Series *start_series(const Resuming *resuming, const ActiveCell *cell,
                            const CellVariantList *variants, const char *key)
{
    Results *results = resuming->store->results;
    Arena *arena = results->arena;
    const Workload *workload = cell->cell.workload;
    const MetricInfo *latency = &metric_info[METRIC_LATENCY];
    Series *series = series_new(arena);
    series->id = results_new_id(results);
    series->key = key ? arena_text(arena, key) : series->id;
    series->workload = arena_text(arena, workload->name);
    series->params = cell->cell.params;
    series->metric = arena_text(arena, cell->fixed_rate ? latency->name : workload->metric.name);
    series->unit = arena_text(arena, cell->fixed_rate ? latency->unit : workload->metric.unit);
    series->higher_is_better = !cell->fixed_rate && workload->metric.higher_is_better == YES;
    series->judged = resuming->judged;
    series->simulated = resuming->simulated;
    series->variants = arena_take_list(arena, strings_new());
    series->relinked = arena_take_list(arena, strings_new());
    series->first_outputs = arena_take_list(arena, strings_new());
    series->seed = resuming->seed;
    series->conditions =
        arena_take_text(arena, describe_conditions(cell, AT(variants, 0)->first->deployment));
    EACH (const CellVariant, entry, variants) {
        strings_add(series->variants, entry->variant->name);
        strings_addf(series->first_outputs, "%016" G_GINT64_MODIFIER "x",
                     first_run_sample(entry->first)->output_hash);
        series->keeps_state |= first_run_keeps_state(entry->first);
        if (is_relinked(resuming, entry))
            strings_add(series->relinked, entry->variant->name);
    }
    results_add_series(results, series);
    return series;
}

static char *describe_change(const Resuming *resuming, const Cell *cell, const Inputs *inputs)
{
    g_autofree char *subject = g_strconcat("cell ", cell->label, NULL);
    g_autoptr(Inputs) before = inputs_remember(inputs, resuming->project->work, subject);
    return before ? inputs_compare(before, inputs) : NULL;
}

static Series *find_or_start(const Resuming *resuming, const ActiveCell *active,
                             const CellVariantList *variants)
{
    const Cell *cell = &active->cell;
    g_autoptr(Inputs) inputs = gather_inputs(resuming, active, variants);
    g_autofree char *key = inputs_key(inputs),
                    *reason = resuming->purpose ? NULL : describe_change(resuming, cell, inputs);
    if (inputs_gap(inputs))
        store_add_note(
            resuming->store, "unwatched",
            "buildoff cannot see what %s reads, since %s. Its samples are therefore never reused.",
            cell->workload->name, inputs_gap(inputs));
    Series *stored = store_find_series(resuming->store, key);
    if (stored)
        replace_text(&reason, find_objection(resuming, stored, variants));
    if (stored && !reason && !resuming->fresh && !inputs_gap(inputs))
        return stored;
    if (reason && !resuming->fresh)
        progress(PROGRESS_STEP, "%s: measuring again, since %s", cell->label, reason);
    return start_series(resuming, active, variants, key);
}

Series *series_join(const Resuming *resuming, const ActiveCell *cell,
                    const CellVariantList *variants, const Strings *unmoved, int long_run_from)
{
    Series *series = resuming->project ? find_or_start(resuming, cell, variants)
                                       : start_series(resuming, cell, variants, NULL);
    if (!series->stored) {
        series->unmoved = arena_take_list(resuming->store->results->arena, strings_copy(unmoved));
        series->long_run_from = long_run_from;
    }
    store_use_series(resuming->store, series);
    return series;
}
