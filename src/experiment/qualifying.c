#include "experiment/qualifying.h"

#include "base/files.h"
#include "base/progress.h"
#include "experiment/building.h"
#include "experiment/judging.h"
#include "experiment/preflight.h"
#include "experiment/training.h"

#include <math.h>

static bool are_run_alike(const ActiveVariant *variant, const ActiveVariant *other)
{
    g_autofree char *own = run_spec_digest(variant->context.spec),
                    *others = run_spec_digest(other->context.spec);
    return g_str_equal(own, others);
}

/* A crash may come from the failed variant's own flags. And a variant that is run with other
 * variables or libraries may get past any failure. */
static bool fault_may_be_its_own(const ActiveVariant *failed, const ActiveVariant *next)
{
    return failed->failure.signal || !are_run_alike(failed, next);
}

static void variant_spare(Store *store, ActiveVariant *variant, const ActiveVariant *failed)
{
    build_describe(store, variant);
    variant->result->spared = true;
    const char *cause = failed->result->error;
    variant->result->error =
        arena_printf(store->results->arena, "not %s, since a workload fails on %s: %.*s",
                     store->session->installed ? "run" : "built", failed->name,
                     (int)strcspn(cause, "\n"), cause);
    store_put_variant(store, variant->result);
}

static bool will_train(const ActiveVariant *variant, const Workload *workload,
                       const ActiveVariant *tried)
{
    if (variant->result->error || variant->build->proof ||
        !build_trains_on(variant->build->recipe->spec, workload))
        return false;
    const Recipe *recipe = variant->build->recipe, *model = tried->build->recipe;
    /* The try would run with the `vars` of the variant that owns the build. */
    if (model->spec->vars != tried->context.spec->vars)
        return false;
    g_autofree char *done = recipe_path(recipe, BUILD_DONE), *source = recipe_source_digest(recipe),
                    *tried_source = recipe_source_digest(model);
    return !path_exists(done) && g_str_equal(source, tried_source) && are_run_alike(variant, tried);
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

/* Runs on `tried` the workloads that are in none of the `cells`, and that others have yet to train
 * on. Those that are sure to fail in that are taken out. */
static bool try_training(Store *store, Launcher *launcher, const ActiveCellList *cells,
                         const ActiveVariant *tried, const ActiveVariantList *variants,
                         GError **error)
{
    EACH (const Workload, workload, tried->build->recipe->project->study->workloads) {
        if (has_run(cells, tried, workload))
            continue;
        g_autoptr(ActiveVariantList) trainees = list_new();
        EACH (ActiveVariant, variant, variants)
            if (will_train(variant, workload, tried))
                list_add(trainees, variant);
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

/* By the variants that have warmed up so far. */
static bool settle_cells(const Qualifying *qualifying, GError **error)
{
    const Question *question = qualifying->plan->question;
    EACH (ActiveCell, cell, qualifying->cells) {
        EACH (const CellVariant, entry, cell->variants)
            if (!entry_index || g_strcmp0(entry->variant->name, question->baseline) == 0)
                cell->reference = entry;
        if (!judging_settle(qualifying->warmup.store, question, cell, error))
            return false;
    }
    return true;
}

static bool check_variants(const Qualifying *qualifying, GError **error)
{
    g_autoptr(Strings) doubts = strings_new();
    EACH (ActiveVariant, variant, qualifying->variants) {
        g_autoptr(GError) problem = NULL;
        if (!variant->build || variant->result->error ||
            preflight(qualifying->plan, variant->build->recipe, variant->context.spec, doubts,
                      &problem))
            continue;
        build_describe(qualifying->warmup.store, variant);
        if (!variant_fail(qualifying->warmup.store, variant, NULL, problem->message, error))
            return false;
    }
    EACH (const char, doubt, doubts)
        progress(PROGRESS_WARNING, "%s", doubt);
    return true;
}

/* While none has worked, a failure in a workload is taken for the workload's own, unless it is the
 * first and there is reason to doubt that. */
static bool is_spared(const Qualifying *qualifying, const ActiveVariant *variant,
                      const ActiveVariant *failed, int failures)
{
    const char *baseline = qualifying->plan->question->baseline;
    if (!failed || variant->result->error || !variant->build || variant->build->proof)
        return false;
    bool is_baseline = !baseline || g_str_equal(baseline, failed->name);
    return failures > 1 || (is_baseline && !fault_may_be_its_own(failed, variant));
}

static bool build_and_try(const Qualifying *qualifying, GError **error)
{
    const Warmup *warmup = &qualifying->warmup;
    const ActiveVariant *failed = NULL;
    bool any_worked = false;
    int failures = 0;
    EACH (ActiveVariant, variant, qualifying->variants) {
        if (!any_worked && is_spared(qualifying, variant, failed, failures)) {
            variant_spare(warmup->store, variant, failed);
            continue;
        }
        if (qualifying->plan->work && qualifying->variants->len > 1)
            progress_set_step(arena_printf(warmup->arena, "variant %u of %u", variant_index + 1,
                                           qualifying->variants->len),
                              builds_seconds_left(qualifying->builds));
        if (!variant_build(warmup->arena, warmup->store, warmup->launcher, variant,
                           &(const Recipe *){NULL}, error))
            return false;
        if (variant->result->error && !variant->failure.process)
            continue;
        if (!warm_up(warmup, qualifying->cells, variant, error))
            return false;
        if (variant->result->error) {
            failed = variant;
            failures++;
        } else if (!any_worked) {
            any_worked = true;
            if (!settle_cells(qualifying, error) ||
                (variant->build && !try_training(warmup->store, warmup->launcher, qualifying->cells,
                                                 variant, qualifying->variants, error)))
                return false;
        }
    }
    return true;
}

bool variants_qualify(const Qualifying *qualifying, GError **error)
{
    bool built = check_variants(qualifying, error) && build_and_try(qualifying, error);
    progress_set_step(NULL, NAN);
    if (!built || !settle_cells(qualifying, error) ||
        !check_setups_intact(qualifying->cells, error))
        return false;
    EACH (ActiveVariant, variant, qualifying->variants)
        if (!warmup_check(&qualifying->warmup, qualifying->cells, variant, error))
            return false;
    return true;
}
