#include "experiment/warmup.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/progress.h"
#include "building/allocator.h"
#include "building/installed.h"
#include "experiment/likely_fix.h"
#include "experiment/meant.h"
#include "experiment/unwatched_code.h"

#include <math.h>

#define LEAST_TIMEOUT_SECONDS 60.0
#define TIMEOUT_FACTOR 20.0

static bool run_first(const Warmup *warmup, const Cell *cell, const CellVariant *entry,
                      GError **error)
{
    const ActiveVariant *variant = entry->variant;
    const GArray *tries = entry->first->tries;
    bool valid = first_run_make(entry->first, warmup->launcher, error);
    for (guint i = 0; i < tries->len; i++)
        store_add_warmup(warmup->store, cell->workload->name, cell->params, variant->name,
                         &g_array_index(tries, Sample, i));
    if (valid && entry->first->waited_longer)
        store_add_note(warmup->store, "early-port",
                       "On %s, the first run of %s worked only when its services were given longer "
                       "than it takes their ports to open. Say in 'ready' how to tell that one is "
                       "up. The run had failed so: %s",
                       cell->label, variant->name, g_array_index(tries, Sample, 0).problem);
    else if (valid && tries->len > 1)
        store_add_note(warmup->store, "failed-runs", "A warm-up run of %s on %s gave no result: %s",
                       variant->name, cell->label, g_array_index(tries, Sample, 0).problem);
    return valid;
}

/* A client only puts load on services where one is measured, or runs the variant's code. */
static bool client_is_compared(const CellVariant *entry)
{
    EACH (const OwnFile, file, entry->own)
        if (g_hash_table_contains(entry->first->watch.apart->code, file->path))
            return false;
    return !workload_has_server(entry->first->workload);
}

static bool prove_programs(const Warmup *warmup, const CellVariant *entry, GError **error)
{
    Proof *proof = entry->variant->build->proof;
    const Watch *watch = &entry->first->watch;
    g_autoptr(Strings) doubts = strings_new();
    if (!installed_check(proof, entry->own, watch->server, true, doubts, error) ||
        !installed_check(proof, entry->own, watch->client, client_is_compared(entry), doubts,
                         error))
        return false;
    EACH (const char, doubt, doubts)
        store_add_note(warmup->store, "installed-copy", "%s", doubt);
    return true;
}

static bool prove_preload(const Warmup *warmup, const CellVariant *entry, GError **error)
{
    const Trace *subject = first_run_subject(entry->first);
    const Strings *libraries = entry->variant->context.preload;
    g_autoptr(Strings) doubts = strings_new();
    if (!proof_check_preload(entry->own, subject, libraries, error) ||
        !allocator_check(entry->own, subject, libraries, doubts, error))
        return false;
    EACH (const char, doubt, doubts)
        store_add_note(warmup->store, "allocator-bypassed", "%s", doubt);
    return true;
}

static bool prove(const Warmup *warmup, CellVariant *entry, GError **error)
{
    const ActiveVariant *variant = entry->variant;
    if (!variant->build)
        return true;
    if (!unwatched_code_find(variant->build->proof, &variant->context, entry->first,
                             warmup->launcher, error))
        return false;
    g_autoptr(Trace) code = first_run_code(entry->first);
    if (code->by_opening)
        store_add_note(warmup->store, "partly-proved",
                       "%s could not be watched, since %s. The programs and libraries of the build "
                       "that it opens are proved, and are taken for the code that it runs. It is "
                       "not known what else it loads or reads, nor so whether two variants are the "
                       "same.",
                       entry->first->workload->name, trace_gap(code));
    return (entry->own = proof_add_workload(variant->build->proof, code, error)) &&
           prove_programs(warmup, entry, error) && prove_preload(warmup, entry, error);
}

static void note_failed_cases(const Warmup *warmup, const Cell *cell, const CellVariant *entry)
{
    g_autoptr(Strings) failed = strings_new();
    EACH (const Case, each, entry->first->printed->cases)
        if (each->failure)
            strings_addf(failed, "%s (%s)", each->name, each->failure);
    g_autofree char *list = strings_join(failed, "; ");
    if (failed->len)
        store_add_note(warmup->store, "failed-cases",
                       "In %s, these benchmarks of %s failed or were skipped: %s.",
                       entry->variant->name, cell->label, list);
}

/* Results under one name are averaged, which would hide a change in the smaller of two different
 * things. Noise can set results far apart too, but not the same ones in run after run. */
static bool check_names(const Warmup *warmup, const FirstRun *first, OutputRules *rules,
                        GError **error)
{
    enum { CONFIRMATIONS = 2 };
    if (!rules->cases || !outcome_unlike_case(first->printed, first->printed))
        return true;
    g_autofree char *problem = NULL;
    for (int i = 0; i < CONFIRMATIONS; i++) {
        g_auto(Sample) again = {0};
        rules->suspect = first->printed;
        bool ran = deployment_run(first->deployment, warmup->launcher, NULL, &again, error);
        rules->suspect = NULL;
        if (!ran || again.status == RUN_OK)
            return ran;
        replace_text(&problem, g_strdup(again.problem));
    }
    return fail(error, "%s", problem);
}

/* Kept services get their warm-up at each start instead. */
static bool warm_up_further(const Warmup *warmup, const FirstRun *first, GError **error)
{
    g_auto(Sample) ignored = {0};
    double until = seconds_now() + warmup->length.seconds;
    for (int i = 1; !workload_keeps_services(first->workload) &&
                    (i < warmup->length.runs || seconds_now() < until);
         i++)
        if (!deployment_run(first->deployment, warmup->launcher, NULL, &ignored, error))
            return false;
    return true;
}

static bool warm_up_entry(const Warmup *warmup, const ActiveCell *active, CellVariant *entry,
                          GError **error)
{
    const Cell *cell = &active->cell;
    ActiveVariant *variant = entry->variant;
    /* Each variant has its own rules, since its first run adds to them. */
    OutputRules *rules = arena_make(warmup->arena, OutputRules);
    *rules = *active->rules;
    Deployment *deployment =
        deployment_new(warmup->arena, variant->setups, &variant->context, cell, rules, error);
    entry->first = deployment ? first_run_new(warmup->arena, deployment) : NULL;
    if (!deployment || !run_first(warmup, cell, entry, error)) {
        if (variant->build)
            explain_failure(variant->build->recipe, cell->workload, error);
        return false;
    }
    if (!prove(warmup, entry, error) || !check_names(warmup, entry->first, rules, error))
        return false;
    output_rules_learn_ticks(rules, entry->first->watch.client->threads,
                             first_run_sample(entry->first), entry->first->printed->tests,
                             entry->first->copies);
    entry->expected = sample_get(first_run_sample(entry->first), METRIC_WALL_TIME);
    if (cell->workload->timeout <= 0)
        deployment_set_timeout(deployment,
                               fmax(LEAST_TIMEOUT_SECONDS, TIMEOUT_FACTOR * entry->expected));
    if (!warm_up_further(warmup, entry->first, error))
        return false;
    if (entry->first->printed->tests > 1)
        store_add_note(warmup->store, "several-results",
                       "A run of %s prints several results, and %s.", cell->workload->name,
                       active->rules->tool ? "they count as one test over all of their requests"
                                           : "the last one counts");
    if (entry->first->reset_doubt)
        store_add_note(warmup->store, "not-reset",
                       cell->workload->reset_is_stated
                           ? "The 'reset' of %s may not make all runs alike, since %s."
                           : "The data of %s was not put back between starts, since %s. State "
                             "'reset' to choose.",
                       cell->workload->name, entry->first->reset_doubt);
    note_failed_cases(warmup, cell, entry);
    return deployment_stop(deployment, error);
}

static bool warm_up_in(const Warmup *warmup, ActiveCell *cell, ActiveVariant *variant,
                       GError **error)
{
    progress(PROGRESS_STATUS, "warming up %s", cell->cell.label);
    CellVariant *entry = arena_make(warmup->arena, CellVariant);
    entry->variant = variant;
    g_autoptr(GError) problem = NULL;
    warm_up_entry(warmup, cell, entry, &problem);
    variant->failure = failure_in(problem);
    if (problem)
        return variant_fail(warmup->store, variant,
                            variant->build || cell->cell.params->len ? cell->cell.label : NULL,
                            problem->message, error);
    list_add(cell->variants, entry);
    return true;
}

bool warm_up(const Warmup *warmup, const ActiveCellList *cells, ActiveVariant *variant,
             GError **error)
{
    EACH (ActiveCell, cell, cells)
        if (!variant->result->error && !warm_up_in(warmup, cell, variant, error))
            return false;
    return true;
}

static bool check_output_in(const Warmup *warmup, const ActiveCell *cell, ActiveVariant *variant,
                            GError **error)
{
    const CellVariant *entry = cell_variant(cell, variant);
    if (!entry)
        return true;
    g_auto(Sample) checked = sample_copy(first_run_sample(entry->first));
    cell_check_output(cell, entry, &checked);
    return checked.status == RUN_OK ||
           variant_fail(warmup->store, variant, cell->cell.label,
                        arena_printf(warmup->arena, "%s (that of %s)", checked.problem,
                                     cell->reference->variant->name),
                        error);
}

bool warmup_check(const Warmup *warmup, const ActiveCellList *cells, ActiveVariant *variant,
                  GError **error)
{
    if (!meant_check(warmup->store, cells, variant, error))
        return false;
    EACH (const ActiveCell, cell, cells)
        if (!variant->result->error && !check_output_in(warmup, cell, variant, error))
            return false;
    return true;
}

bool warmup_compare_output(const Warmup *warmup, const ActiveCell *cell, ActiveVariant *variant,
                           const ActiveVariant *model, GError **error)
{
    enum { TRIES = 2 };
    const Workload *workload = cell->cell.workload;
    /* Where the output holds the metric, it is meant to differ. */
    if (variant->result->error || workload->same_output != UNSET ||
        metric_is_printed(&workload->metric))
        return true;
    const FirstRun *usual = cell_variant(cell, model)->first;
    uint64_t hash = first_run_sample(usual)->output_hash;
    if (first_run_sample(cell_variant(cell, variant)->first)->output_hash == hash)
        return true;
    for (int try = 0; try < TRIES; try++) {
        g_auto(Sample) again = {0};
        if (!deployment_run(usual->deployment, warmup->launcher, &(RunOptions){.cold = true},
                            &again, error))
            return false;
        if (again.output_hash != hash)
            return true;
    }
    return variant_fail(
        warmup->store, variant, cell->cell.label,
        arena_printf(warmup->arena,
                     "its output differs from that of %s; 'same_output: false' would allow that",
                     model->name),
        error);
}

static char *find_overwritten(const FirstRun *first)
{
    GHashTable *files = first->set_up_files;
    g_autoptr(Strings) paths = table_sorted_keys(files);
    g_autoptr(Trace) used = paths->len ? first_run_trace(first) : NULL;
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

bool check_setups_intact(const ActiveCellList *cells, GError **error)
{
    EACH (const ActiveCell, cell, cells) {
        EACH (const CellVariant, entry, cell->variants) {
            g_autofree char *path = find_overwritten(entry->first);
            if (path)
                return fail(error,
                            "runs take turns, so setups must not overwrite each other, as they do "
                            "with %s; %s",
                            path,
                            !entry->variant->build ? "use other names, or --prepare"
                            : cell->cell.params->len
                                ? "write it in $DATA, or in 'prepare', or add 'setup_params: []' "
                                  "if the setup needs no parameter"
                                : "write it in $DATA, or in 'prepare'");
        }
    }
    return true;
}
