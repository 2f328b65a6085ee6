#include "tune/tune.h"

#include "analysis/collect.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/progress.h"
#include "stats/stopping.h"
#include "tune/tuned.h"

#include <math.h>

#define DEFAULT_BUDGET 600.0
#define CONFIRMING_SHARE 0.27
/* Warming up and trying the layouts, in rounds. */
enum { PREPARING_ROUNDS = 3, LEAST_CONFIRMING_ROUNDS = 8 };

static char *journal_key(const Plan *plan, const Menu *menu, const Experiment *experiment)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autoptr(Strings) names = TEXTS_OF(menu->choices, name);
    g_autofree char *base = experiment_key(experiment, menu->base->name);
    digest_text(digest, base);
    digest_strings(digest, names);
    digest_strings(digest, menu->searched);
    EACH (const Workload, workload, plan->study->workloads)
        digest_text(digest, workload->definition);
    const CellList *cells = experiment_cells(experiment);
    EACH (const Cell, cell, cells)
        digest_text(digest, cell->label);
    return digest_key(digest);
}

/* Sets `left` to the seconds that remain for measuring. A base that fails leaves no finalist. The
 * races are stored in `folder`, so that one which was cut short goes on. */
static bool search(Arena *arena, const Plan *plan, Menu *menu, const char *folder, Tuning *tuning,
                   double *left, GError **error)
{
    double started = seconds_now(),
           budget = plan->settings.budget > 0 ? plan->settings.budget : DEFAULT_BUDGET;
    Question question = {menu->base->name, false, arena_list(arena), menu->searched, NULL};
    list_add(question.variants, menu->base->name);
    Plan searching = *plan;
    searching.question = &question;
    g_autoptr(Store) races = store_open(folder, error);
    g_autoptr(Experiment) experiment = races ? experiment_start(&searching, races, error) : NULL;
    const VariantResult *base = experiment ? experiment_result(experiment, menu->base->name) : NULL;
    if (!base || base->error)
        return base;
    if (!menu_fill(menu, experiment_proof(experiment, base->name), base->lto, error))
        return false;
    g_autofree char *key = journal_key(plan, menu, experiment);
    g_autofree char *path = path_join(plan->work, "tune.jsonl");
    g_autoptr(Journal) journal = journal_open(path, key, plan->fresh, error);
    Candidates pool = {arena,   experiment,        menu,
                       journal, arena_list(arena), seconds_now() - started};
    tuning->candidates = pool.tried;
    double round = 3 * experiment_run_seconds(experiment, base->name) *
                   (menu->searched->len + menu->held_out->len) / menu->searched->len;
    double reserve = CLAMP(round * (PREPARING_ROUNDS + LEAST_CONFIRMING_ROUNDS),
                           CONFIRMING_SHARE * budget, budget / 2);
    if (!journal || !search_run(&pool, budget - reserve, &tuning->search, error))
        return false;
    const Candidate *usual = candidates_find(
        &pool, menu_with_lever(menu, menu_with_lever(menu, 0, LEVER_LTO), LEVER_PGO));
    bool is_other =
        usual && usual->picks && !usual->problem && tuning->search.finalist->picks &&
        usual != tuning->search.finalist &&
        (!usual->identity || g_strcmp0(usual->identity, tuning->search.finalist->identity) != 0);
    tuning->usual = is_other ? usual->variant : NULL;
    *left = fmax(0.95 * budget - pool.spent - PREPARING_ROUNDS * round, reserve / 3);
    /* A resumed run must not spend what is left once more. */
    const json_t *earlier = journal_find(journal, arena_printf(arena, "confirm %g", budget));
    *left = earlier ? json_get_number(earlier, "seconds") : *left;
    return earlier || journal_add(journal, arena_printf(arena, "confirm %g", budget),
                                  json_pack("{sf}", "seconds", *left), error);
}

/* The workloads share layouts, so their errors are taken to move together. */
static Ratio cost_over(const Tuning *tuning, const char *variant, const char *other)
{
    Ratio sum = {0};
    int count = 0;
    EACH (const Finding, finding, tuning->analysis->findings) {
        const CellData *cell = finding->cell;
        Pair pair = {cell, FIND(cell->columns, variant, other),
                     FIND(cell->columns, variant, variant)};
        if (!pair.baseline || !pair.variant ||
            !strings_have(tuning->menu->searched, cell->workload))
            continue;
        Estimate estimate = pair_estimate(pair, ROLE_MEASURE).trimmed;
        estimate.value *= cell->higher_is_better ? -1 : 1;
        Ratio ratio = stopping_ratio(estimate, cell->sequential);
        sum = (Ratio){sum.ratio + log(ratio.ratio), sum.low + log(ratio.low),
                      sum.high + log(ratio.high), NAN};
        count++;
    }
    return (Ratio){exp(sum.ratio / count), exp(sum.low / count), exp(sum.high / count), NAN};
}

static void decide(Tuning *tuning)
{
    const Variant *base = tuning->menu->base,
                  *finalist = tuning->search.finalist ? tuning->search.finalist->variant : base;
    int verdicts[VERDICT_WORSE + 1] = {0};
    EACH (const Finding, finding, tuning->analysis->findings) {
        const Comparison *comparison = finding_comparison(finding, finalist->name, base->name);
        if (comparison && strings_have(tuning->menu->searched, finding->cell->workload))
            verdicts[comparison->verdict]++;
    }
    tuning->cost = cost_over(tuning, finalist->name, base->name);
    if (tuning->usual)
        tuning->cost_against_usual = cost_over(tuning, finalist->name, tuning->usual->name);
    bool confirmed = verdicts[VERDICT_BETTER] &&
                     (verdicts[VERDICT_WORSE] ? tuning->cost.high : tuning->cost.ratio) < 1;
    tuning->winner = confirmed ? finalist : base;
}

static bool add_contender(const Plan *plan, const Menu *menu, const Variant *variant,
                          Question *question, GError **error)
{
    if (!variant)
        return true;
    list_add(question->variants, variant->name);
    if (!FIND(plan->study->variants, name, variant->name))
        list_add(plan->study->variants, variant);
    return list_has(menu->own_variants, variant) ||
           tuned_variant_save(plan->study, plan->work, variant, menu->base, error);
}

Tuning *tune(Arena *arena, const Plan *plan, Store *store, GError **error)
{
    const Study *study = plan->study;
    const Variant *base = plan->question->baseline
                              ? FIND(study->variants, name, plan->question->baseline)
                              : AT(study->variants, 0);
    Menu *menu = menu_new(study, base, plan->question->workloads, error);
    Tuning *tuning = arena_make(arena, Tuning);
    *tuning = (Tuning){.menu = menu, .candidates = arena_list(arena)};
    Plan confirming = *plan;
    g_autofree char *races = path_join(plan->work, SCRATCH_FOLDER, "tune");
    if (!menu || !search(arena, plan, menu, races, tuning, &confirming.settings.budget, error) ||
        !tree_remove(races, error))
        return NULL;
    Question question = {base->name, false, arena_list(arena), plan->question->workloads, NULL};
    const Variant *contenders[] = {
        base, tuning->usual, tuning->search.finalist ? tuning->search.finalist->variant : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(contenders); i++)
        if (!add_contender(plan, menu, contenders[i], &question, error))
            return NULL;
    confirming.question = &question;
    progress(PROGRESS_STEP, "measuring %s afresh",
             AT(question.variants, question.variants->len - 1));
    if (!experiment_run(&confirming, store, error))
        return NULL;
    tuning->analysis = analyse(
        arena_keep(arena, dataset_from_session(store->session), (GDestroyNotify)dataset_free),
        &question);
    decide(tuning);
    return tuning;
}
