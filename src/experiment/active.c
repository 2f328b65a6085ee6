#include "experiment/active.h"

#include "base/disk.h"
#include "base/files.h"
#include "base/progress.h"
#include "process/interrupt.h"

CellVariant *cell_variant(const ActiveCell *cell, const ActiveVariant *variant)
{
    EACH (CellVariant, each, cell->variants)
        if (each->variant == variant)
            return each;
    return NULL;
}

static bool services_share_an_address(const ActiveCell *cell)
{
    g_autoptr(GHashTable) earlier = table_new();
    EACH (const CellVariant, entry, cell->variants) {
        g_autoptr(GHashTable) bound = table_new();
        table_set_all(bound, entry->first->watch.server->bound);
        table_set_all(bound, entry->first->watch.apart->bound);
        g_autoptr(Strings) addresses = table_sorted_keys(bound);
        EACH (const char, address, addresses)
            if (!g_str_equal(address, "0") &&
                !g_hash_table_insert(earlier, g_strdup(address), NULL))
                return true;
    }
    return false;
}

bool cell_keeps_own_time(const ActiveCell *cell)
{
    EACH (const CellVariant, entry, cell->variants)
        if (!entry->first->keeps_own_time)
            return false;
    return true;
}

bool cell_restarts_services(const ActiveCell *cell)
{
    const Workload *workload = cell->cell.workload;
    return workload_keeps_services(workload) &&
           ((cell->judged.has[METRIC_PEAK_MEMORY] && workload_has_server(workload)) ||
            services_share_an_address(cell) || !cell_keeps_own_time(cell));
}

void cell_check_output(const ActiveCell *cell, const CellVariant *variant, Sample *sample)
{
    if (cell->cell.workload->same_output == YES && sample->status == RUN_OK &&
        sample->output_hash != first_run_sample(cell->reference->first)->output_hash)
        sample_spoil(sample, (Failure){.kind = FAILURE_WRONG_OUTPUT},
                     variant == cell->reference
                         ? "its output changes from run to run, in spite of 'same_output'"
                         : "its output differs from the baseline's, in spite of 'same_output'");
}

/* A link may need as much room again as the build has taken so far. */
void variant_suspect_disk(const ActiveVariant *variant, const char *problem)
{
    g_autofree char *failure = g_strdup_printf("%s failed: %s", variant->name, problem);
    if (interrupt_check(NULL))
        disk_suspect(failure, variant->build ? tree_size(variant->build->recipe->folder) : 0);
}

bool variant_fail(Store *store, ActiveVariant *variant, const char *context, const char *problem,
                  GError **error)
{
    variant_suspect_disk(variant, problem);
    if (!interrupt_check(error))
        return false;
    variant->result->error = arena_printf(store->results->arena, "%s%s%s", context ? context : "",
                                          context ? ": " : "", problem);
    const VariantResult *first = FIND(store->session->variants, error, variant->result->error);
    if (first && first != variant->result)
        progress(PROGRESS_WARNING, "%s failed in the same way as %s", variant->name, first->name);
    else
        progress(PROGRESS_WARNING, "%s failed: %s", variant->name, variant->result->error);
    store_put_variant(store, variant->result);
    return true;
}
