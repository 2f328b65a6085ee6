#include "experiment/trial_run.h"

#include "base/files.h"
#include "experiment/building.h"
#include "experiment/training.h"

static bool are_run_alike(const ActiveVariant *variant, const ActiveVariant *other)
{
    g_autofree char *own = run_spec_digest(variant->context.spec),
                    *others = run_spec_digest(other->context.spec);
    return g_str_equal(own, others);
}

static bool names_own_variable(const ActiveVariant *variant, const char *text)
{
    g_autoptr(Strings) names = table_sorted_keys(variant->context.spec->env);
    EACH (const char, name, names)
        if (strstr(text, name))
            return true;
    return false;
}

/* A crash may come from the flags. Other settings may mend anything but a wrong name. */
bool fault_may_be_its_own(const ActiveVariant *failed, const ActiveVariant *next)
{
    const char *problem = failed->result->error;
    bool missing =
        g_regex_match_simple("\\A.*(could not start|status 127)", problem, G_REGEX_RAW, 0);
    return g_regex_match_simple("\\A.*(killed by SIG|status 13[2-9])", problem, G_REGEX_RAW, 0) ||
           (!are_run_alike(failed, next) && (!missing || names_own_variable(failed, problem)));
}

void variant_spare(Store *store, ActiveVariant *variant, const ActiveVariant *failed)
{
    build_describe(store, variant);
    const char *cause = failed->result->error;
    variant->result->error =
        arena_printf(store->results->arena, NOT_BUILT ", since a workload fails on %s: %.*s",
                     failed->name, (int)strcspn(cause, "\n"), cause);
    store_put_variant(store, variant->result);
}

static bool will_train(const ActiveVariant *variant, const Workload *workload,
                       const ActiveVariant *tried)
{
    if (variant->result->error || variant->build->proof)
        return false;
    const Recipe *recipe = variant->build->recipe, *model = tried->build->recipe;
    g_autofree char *done = recipe_path(recipe, BUILD_DONE), *source = recipe_source_digest(recipe),
                    *tried_source = recipe_source_digest(model);
    return (strings_have(recipe->spec->pgo, workload->name) ||
            strings_have(recipe->spec->bolt, workload->name)) &&
           !path_exists(done) && g_str_equal(source, tried_source) && are_run_alike(variant, tried);
}

static bool has_run(const ActiveCellList *cells, const ActiveVariant *tried,
                    const Workload *workload)
{
    EACH (const ActiveCell, cell, cells)
        if (cell->cell.workload == workload)
            return true;
    return strings_have(tried->result->trained_on, workload->name);
}

static bool try_once(Launcher *launcher, const ActiveVariant *tried, const Workload *workload,
                     GError **error)
{
    g_autoptr(Inputs) unused = inputs_new();
    g_autoptr(Training) training =
        training_new(tried->build->recipe, launcher, unused, false, error);
    return training &&
           training_run(training, AT(workload_cells(training->arena, workload), 0), error);
}

bool try_training(Store *store, Launcher *launcher, const ActiveCellList *cells,
                  const ActiveVariant *tried, const ActiveVariantList *variants, GError **error)
{
    EACH (const Workload, workload, tried->build->recipe->project->study->workloads) {
        g_autoptr(ActiveVariantList) trainees = list_new();
        for (guint i = 0; !has_run(cells, tried, workload) && i < variants->len; i++)
            if (will_train(AT(variants, i), workload, tried))
                list_add(trainees, AT(variants, i));
        g_autoptr(GError) problem = NULL;
        if (!trainees->len || try_once(launcher, tried, workload, &problem))
            continue;
        g_autofree char *context = g_strdup_printf("tried on %s first", tried->name);
        EACH (ActiveVariant, variant, trainees) {
            build_describe(store, variant);
            if (!variant_fail(store, variant, context, problem->message, error))
                return false;
        }
    }
    return true;
}
