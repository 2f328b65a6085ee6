#include "experiment/relinking.h"

#include "base/progress.h"
#include "experiment/own_code.h"
#include "process/interrupt.h"

enum { TRIES = 2 };

static bool works_in(Launcher *launcher, const ActiveCell *cell, const CellVariant *entry,
                     GError **error)
{
    g_auto(Sample) sample = {.status = RUN_FAILED};
    for (int try = 0; try < TRIES && sample.status != RUN_OK; try++) {
        if (!deployment_run(entry->first->deployment, launcher, &(RunOptions){.cold = true},
                            &sample, error))
            return false;
        cell_check_output(cell, entry, &sample);
    }
    return sample.status == RUN_OK ||
           fail(error, "relinked, it fails on %s: %s", cell->cell.label, sample.problem);
}

/* Programs can depend on their layout, as by checking their own bytes. */
static bool still_works(Launcher *launcher, const ActiveCellList *cells,
                        const ActiveVariant *variant, GError **error)
{
    const Workload *tried = NULL;
    EACH (const ActiveCell, cell, cells) {
        if (cell->cell.workload != tried &&
            !works_in(launcher, cell, cell_variant(cell, variant), error))
            return false;
        tried = cell->cell.workload;
    }
    return true;
}

static Layouts *try_layouts(Launcher *launcher, const ActiveCellList *cells,
                            const ActiveVariant *variant, bool with_maps, GError **error)
{
    const Build *build = variant->build;
    g_autoptr(OwnFileList) files = own_code_unshared(cells, build);
    if (!files->len) {
        fail(error, build->proof->files->len ? "the other variants run its code too"
                                             : "it runs no code that the build linked");
        return NULL;
    }
    progress(PROGRESS_STATUS, "%s: relinking", variant->name);
    g_autoptr(Layouts) layouts = layouts_new(build->recipe, files, with_maps, error);
    if (layouts && still_works(launcher, cells, variant, error))
        return g_steal_pointer(&layouts);
    variant_suspect_disk(variant, (*error)->message);
    return NULL;
}

bool relinking_prepare(Arena *arena, Store *store, Launcher *launcher, const ActiveCellList *cells,
                       const ActiveVariantList *variants, bool with_maps, GError **error)
{
    g_autoptr(GHashTable) by_reason = table_new();
    EACH (const ActiveVariant, variant, variants) {
        Build *build = variant->build;
        g_autoptr(GError) problem = NULL;
        if (!build->layouts && !build->one_layout &&
            !(build->layouts = try_layouts(launcher, cells, variant, with_maps, &problem)))
            build->one_layout = arena_text(arena, problem->message);

        if (!interrupt_check(error))
            return false;
        if (build->layouts)
            continue;
        const char *others = g_hash_table_lookup(by_reason, build->one_layout);
        g_hash_table_replace(
            by_reason, g_strdup(build->one_layout),
            g_strconcat(others ? others : "", others ? ", " : "", variant->name, NULL));
    }
    g_autoptr(Strings) reasons = table_sorted_keys(by_reason);
    EACH (const char, reason, reasons)
        store_add_note(store, "one-layout",
                       "Only one code layout of %s could be measured. " ONE_LAYOUT_MEANING
                       " The cause: %s%s",
                       (const char *)g_hash_table_lookup(by_reason, reason), reason,
                       strchr(reason, '\n') ? "" : ".");
    return true;
}
