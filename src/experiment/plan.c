#include "experiment/plan.h"

bool plan_measures(const Plan *plan, const Workload *workload)
{
    return workload->measure != NO && question_wants_workload(plan->question, workload->name);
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
