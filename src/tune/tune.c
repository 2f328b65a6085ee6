#include "tune/tune.h"

#include "analysis/collect.h"
#include "base/digest.h"
#include "base/progress.h"
#include "stats/stopping.h"

#include <math.h>

#define DEFAULT_BUDGET 600.0
#define CONFIRMING_SHARE 0.27
/* Warming up and trying the layouts, in rounds. */
enum { PREPARING_ROUNDS = 3, LEAST_CONFIRMING_ROUNDS = 8 };

static char *journal_key(const Plan *plan, const Menu *menu, const Entrant *base)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autoptr(Strings) names = TEXTS_OF(menu->choices, name);
    digest_text(digest, base->recipe->key);
    digest_strings(digest, names);
    digest_strings(digest, menu->searched);
    EACH (const Workload, workload, plan->study->workloads)
        digest_text(digest, workload->definition);
    return digest_key(digest);
}

static double seconds_for_a_run(const Experiment *experiment, const Entrant *base)
{
    double seconds = 0;
    EACH (const Contest, contest, experiment->contests)
        seconds += sample_get(&contest_seat(contest, base)->warmup, METRIC_WALL_TIME);
    return seconds;
}

/* Sets `left` to the seconds that remain for measuring. A base that fails leaves no finalist. */
static bool search(Arena *arena, const Plan *plan, Menu *menu, Tuning *tuning, double *left,
                   GError **error)
{
    double started = seconds_now(),
           budget = plan->settings.budget > 0 ? plan->settings.budget : DEFAULT_BUDGET;
    Question question = {menu->base->name, false, arena_list(arena), menu->searched};
    list_add(question.variants, menu->base->name);
    Plan searching = *plan;
    searching.question = &question;
    g_autoptr(Store) scratch = store_open(NULL, error);
    g_autoptr(Experiment) experiment = experiment_start(&searching, scratch, error);
    const Entrant *base = experiment ? FIND(experiment->entrants, name, menu->base->name) : NULL;
    if (!base || base->result->error)
        return base;
    if (!menu_fill(menu, base->proof, base->result->lto, error))
        return false;
    g_autofree char *key = journal_key(plan, menu, base);
    g_autoptr(Journal) journal = journal_open(plan->work, key, plan->fresh, error);
    Field field = {arena, experiment, menu, journal, arena_list(arena), seconds_now() - started};
    tuning->candidates = field.candidates;
    double round = 3 * seconds_for_a_run(experiment, base) *
                   (menu->searched->len + menu->held_out->len) / menu->searched->len;
    double reserve = CLAMP(round * (PREPARING_ROUNDS + LEAST_CONFIRMING_ROUNDS),
                           CONFIRMING_SHARE * budget, budget / 2);
    if (!journal || !search_run(&field, budget - reserve, &tuning->search, error))
        return false;
    const Candidate *usual =
        field_find(&field, menu_with_lever(menu, menu_with_lever(menu, 0, LEVER_LTO), LEVER_PGO));
    bool is_other = usual && usual->picks && !usual->problem && tuning->search.finalist->picks &&
                    !g_str_equal(usual->code, tuning->search.finalist->code);
    tuning->usual = is_other ? usual->variant : NULL;
    *left = fmax(0.95 * budget - field.spent - PREPARING_ROUNDS * round, reserve / 3);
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
    if (FIND(plan->study->variants, name, variant->name))
        return true;
    list_add(plan->study->variants, variant);
    return tuned_variant_save(plan->work, variant, menu->base, error);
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
    if (!menu || !search(arena, plan, menu, tuning, &confirming.settings.budget, error))
        return NULL;
    Question question = {base->name, false, arena_list(arena), plan->question->workloads};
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
