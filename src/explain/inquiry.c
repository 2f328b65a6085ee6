#include "explain/inquiry.h"

const char *const profiler_names[] = {"perf", "callgrind", NULL};

static bool suits(const Params *params, const Params *wanted)
{
    EACH (const Param, param, wanted) {
        const Param *own = FIND(params, name, param->name);
        if (!own || !g_str_equal(own->value, param->value))
            return false;
    }
    return true;
}

Strings *inquiry_labels(Arena *arena, const Inquiry *inquiry, bool one_each, GError **error)
{
    Strings *labels = arena_take_list(arena, strings_new());
    g_autoptr(Strings) all = strings_new();
    EACH (const Workload, workload, inquiry->plan.study->workloads) {
        if (!plan_measures(&inquiry->plan, workload))
            continue;
        guint before = labels->len;
        const CellList *cells = workload_cells(arena, workload);
        EACH (const Cell, cell, cells) {
            strings_add(all, cell->label);
            if (suits(cell->params, inquiry->params) && !(one_each && labels->len > before))
                strings_add(labels, cell->label);
        }
    }
    list_truncate(all, MIN(all->len, 20));
    if (!labels->len)
        fail(error, "no workload has those parameters; there are %s",
             arena_take_text(arena, strings_join(all, ", ")));
    return labels->len ? labels : NULL;
}

Experiment *inquiry_start(Arena *arena, const Inquiry *inquiry, Strings *variants,
                          const Strings *labels, const char *folder, bool *variant_failed,
                          GError **error)
{
    Question *question = arena_make(arena, Question);
    *question = (Question){
        .baseline = AT(variants, 0), .variants = variants, .workloads = arena_list(arena)};
    Plan *plan = arena_make(arena, Plan);
    *plan = inquiry->plan;
    plan->question = question;
    plan->labels = labels;
    Store *store = arena_keep(arena, store_open(folder, error), (GDestroyNotify)store_free);
    Experiment *experiment = store ? arena_keep(arena, experiment_start(plan, store, error),
                                                (GDestroyNotify)experiment_free)
                                   : NULL;
    for (guint i = 0; experiment && i < variants->len; i++) {
        const VariantResult *result = experiment_result(experiment, AT(variants, i));
        if ((*variant_failed = result->error != NULL)) {
            fail(error, "cannot go on, since %s failed", result->name);
            return NULL;
        }
    }
    return experiment;
}
