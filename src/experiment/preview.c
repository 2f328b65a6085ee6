#include "experiment/preview.h"

#include "base/files.h"
#include "building/cache.h"
#include "experiment/judging.h"
#include "experiment/preflight.h"
#include "process/interrupt.h"

static void add_build(Arena *arena, Preview *preview, Project *project, const Variant *variant)
{
    g_autoptr(GError) problem = NULL;
    const Recipe *recipe =
        recipe_make(project, study_build_owner(project->study, variant), &problem);
    if (recipe)
        preflight(preview->plan, recipe, &variant->run, preview->doubts, &problem);
    g_auto(Finished) finished = {0};
    PlannedBuild *build = arena_make(arena, PlannedBuild);
    *build = (PlannedBuild){
        variant->name,
        recipe && recipe->toolchain ? arena_text(arena, recipe->toolchain->name) : "",
        recipe ? arena_take_text(arena, recipe_describe(recipe, &variant->run)) : "",
        variant->build.pgo,
        variant->build.bolt,
        recipe && recipe->source && (cache_get(recipe, &finished, NULL) || cache_has_aside(recipe)),
        arena_text(arena, problem ? problem->message : NULL)};
    preview->failures += problem != NULL;
    list_add(preview->builds, build);
}

static bool is_trained_on(const Preview *preview, const Workload *workload)
{
    EACH (const PlannedBuild, build, preview->builds)
        if (strings_have(build->pgo, workload->name) || strings_have(build->bolt, workload->name))
            return true;
    return false;
}

Preview *experiment_preview(Arena *arena, const Plan *plan, GError **error)
{
    Preview *preview = arena_make(arena, Preview);
    *preview = (Preview){plan,
                         arena_list(arena),
                         arena_list(arena),
                         arena_list(arena),
                         0,
                         arena_take_list(arena, strings_new())};
    EACH (const Workload, workload, plan->study->workloads)
        if (plan_measures(plan, workload) && !judging_check(plan->question, workload, error))
            return NULL;
    g_autoptr(Project) project = project_new(plan->study, plan->work, plan->output);
    const char *scratch = arena_take_text(project->arena, g_dir_make_tmp("buildoff-XXXXXX", error));
    if (!scratch)
        return NULL;
    project->source_folder = scratch;
    g_autoptr(VariantList) variants = plan_variants(plan);
    EACH (const Variant, variant, variants)
        add_build(arena, preview, project, variant);
    EACH (const Workload, workload, plan->study->workloads)
        if (plan_measures(plan, workload))
            list_add(preview->workloads, workload);
    EACH (const Workload, workload, plan->study->workloads)
        if (!list_has(preview->workloads, workload) && is_trained_on(preview, workload))
            list_add(preview->only_training, workload);
    return tree_remove(scratch, error) && interrupt_check(error) ? preview : NULL;
}
