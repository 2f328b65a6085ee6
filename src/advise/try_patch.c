#include "advise/try_patch.h"

#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "base/text.h"
#include "base/units.h"
#include "experiment/experiment.h"
#include "process/launcher.h"

#define PATCHED_NAME "the patch"

static const char *describe_failure(Arena *arena, const char *problem)
{
    g_autofree char *complaint = regex_first("(error: .*|undefined reference.*)", problem);
    return complaint ? arena_printf(arena, "it does not build: %s", complaint)
                     : arena_printf(arena, "it fails: %.*s", (int)strcspn(problem, "\n"), problem);
}

/* A loss that may be chance is enough, since leaving advice out costs little. */
static const char *find_harm(Arena *arena, const Analysis *analysis, const char *baseline)
{
    const VariantResult *patched = FIND(analysis->variants, name, PATCHED_NAME);
    if (patched->error)
        return describe_failure(arena, patched->error);
    EACH (const Finding, finding, analysis->findings) {
        const Comparison *comparison = finding_comparison(finding, PATCHED_NAME, baseline);
        if (comparison && comparison_gain(comparison) < 0 &&
            (comparison_has_moved(comparison) || comparison_may_be_chance(comparison)))
            return arena_printf(arena, "it seems to make %s worse: %s %s", finding->cell->label,
                                finding->cell->metric, format_change(comparison->ratio.ratio).text);
    }
    return NULL;
}

static bool measure_patch(const Advice *advice, const Plan *plan, Store *store, PatchResult *result,
                          GError **error)
{
    Arena *arena = advice->arena;
    g_autoptr(Experiment) experiment = experiment_start(plan, store, error);
    if (!experiment)
        return false;
    const VariantResult *patched = experiment_result(experiment, PATCHED_NAME);
    const char *baseline = advice->variant->name;
    if (experiment_result(experiment, baseline)->error)
        return fail(error, "cannot measure the patch, since %s failed", baseline);
    if (!patched->error && !experiment_hold_to_output(experiment, PATCHED_NAME, baseline, error))
        return false;
    if (patched->error) {
        *result = (PatchResult){describe_failure(arena, patched->error), NULL};
    } else {
        if (!experiment_judge(experiment, error))
            return false;
        result->analysis = analyse(
            arena_keep(arena, dataset_from_session(store->session), (GDestroyNotify)dataset_free),
            plan->question);
        result->fault = find_harm(arena, result->analysis, baseline);
    }
    return experiment_discard(experiment, PATCHED_NAME, error);
}

bool advice_try(const Advice *advice, const Plan *plan, const char *patch_path, PatchResult *result,
                GError **error)
{
    Arena *arena = advice->arena;
    Variant *patched = study_derive_variant(plan->study, advice->variant, PATCHED_NAME);
    list_add(patched->build.patches, patch_path);
    Question *question = arena_make(arena, Question);
    *question = (Question){.baseline = advice->variant->name,
                           .all_pairs = true,
                           .variants = arena_list(arena),
                           .workloads = arena_list(arena)};
    /* The study's first variant stays, since $BASELINE_BUILD is its build. */
    Study study = *plan->study;
    g_autoptr(VariantList) variants = study.variants = list_new();
    const Variant *const all[] = {AT(plan->study->variants, 0), advice->variant, advice->with_lto,
                                  patched};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (all[i] && !list_has(variants, all[i]))
            list_add(variants, all[i]);
        if (all[i] && i)
            list_add(question->variants, all[i]->name);
    }
    Plan own = *plan;
    own.study = &study;
    own.question = question;
    Store *store = arena_keep(arena, store_open(NULL, error), (GDestroyNotify)store_free);
    int kills = launcher_kills();
    return store && measure_patch(advice, &own, store, result, error) &&
           (!result->fault || launcher_kills() == kills ||
            fail(error, "a process was killed while the patch was tried, as for lack of memory, so "
                        "nothing is known of it"));
}
