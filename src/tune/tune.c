#include "tune/tune.h"

#include "analysis/collect.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "base/progress.h"
#include "tune/tuned.h"

#include <math.h>

#define DEFAULT_BUDGET 600.0
#define CONFIRMING_SHARE 0.27
/* To rule out a small loss takes more rounds than to show a large gain. */
#define GUARDING_SHARE 0.06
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
    digest_number(digest, plan->study->tune.max_loss);
    EACH (const Workload, workload, plan->study->workloads)
        digest_text(digest, workload->definition);
    const CellList *cells = experiment_cells(experiment);
    EACH (const Cell, cell, cells)
        digest_text(digest, cell->label);
    return digest_key(digest);
}

/* Unless it is the base, or the same as one that is there. */
static void add_contender(Arena *arena, const Tuning *tuning, const Candidate *candidate)
{
    if (!candidate || !candidate->picks || candidate->problem)
        return;
    EACH (const Contender, other, tuning->contenders)
        EACH (const Candidate, its, tuning->candidates)
            if (its->variant == other->variant &&
                candidate_original(its) == candidate_original(candidate))
                return;
    Contender *contender = arena_make(arena, Contender);
    contender->variant = candidate->variant;
    list_add(tuning->contenders, contender);
}

/* Sets `left` to the seconds that remain for measuring. A base that fails leaves no finalist. The
 * races are stored in `folder`, so that one which was cut short goes on. */
static bool search(Arena *arena, const Plan *plan, Menu *menu, const char *folder, Tuning *tuning,
                   double *left, GError **error)
{
    double started = seconds_now(),
           budget = plan->settings.budget > 0 ? plan->settings.budget : DEFAULT_BUDGET;
    Question question = {menu->base->name, false, arena_list(arena), plan->question->workloads,
                         NULL};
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
    g_autofree char *path = path_join(plan->work, WORK_TUNE_JOURNAL);
    g_autoptr(Journal) journal = journal_open(path, key, plan->fresh, error);
    Candidates pool = {arena, experiment, menu, journal, arena_list(arena), seconds_now() - started,
                       false};
    tuning->candidates = pool.tried;
    double round = 3 * experiment_run_seconds(experiment, base->name),
           share = CONFIRMING_SHARE + (menu->held_out->len ? GUARDING_SHARE : 0);
    double reserve =
        CLAMP(round * (PREPARING_ROUNDS + LEAST_CONFIRMING_ROUNDS), share * budget, budget / 2);
    if (!journal || !search_run(&pool, budget - reserve, &tuning->search, error))
        return false;
    tuning->saw_kill = pool.saw_kill;
    Picks both = menu_with_lever(menu, menu_with_lever(menu, 0, LEVER_LTO), LEVER_PGO);
    const Candidate *usual = candidates_find(&pool, both), *const ends[] = {tuning->search.finalist,
                                                                            tuning->search.fastest,
                                                                            usual};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        add_contender(arena, tuning, ends[i]);
    const BuildSpec *spec = usual ? &usual->variant->build : NULL; /* the study may forbid either */
    tuning->usual = spec && spec->pgo->len && (spec->lto == LTO_FULL || spec->lto == LTO_THIN)
                        ? usual->variant
                        : NULL;
    *left = fmax(0.95 * budget - pool.spent - PREPARING_ROUNDS * round, reserve / 3);
    /* A resumed run must not spend what is left once more. */
    const json_t *earlier = journal_find(journal, arena_printf(arena, "confirm %g", budget));
    *left = earlier ? json_get_number(earlier, "seconds") : *left;
    return earlier || journal_add(journal, arena_printf(arena, "confirm %g", budget),
                                  json_pack("{sf}", "seconds", *left), error);
}

static void decide(Tuning *tuning)
{
    bool has_usual = false;
    EACH (Contender, contender, tuning->contenders) {
        contender_judge(contender, tuning->menu, tuning->analysis);
        has_usual |= tuning->usual && contender->variant == tuning->usual;
    }
    const Contender *winner = tuning->winner = contenders_winner(tuning->contenders);
    tuning->pick = winner ? winner
                   : tuning->search.finalist && tuning->search.finalist->picks
                       ? AT(tuning->contenders, 0)
                       : NULL;
    double least = winner ? winner->cost.ratio : 1;
    EACH (const Contender, contender, tuning->contenders) {
        if ((contender->confirmed || contender->fails_on) && contender->safety != GATE_PASSED &&
            contender->cost.ratio < least) {
            least = contender->cost.ratio;
            tuning->unsafe = contender;
        }
    }
    if (has_usual && tuning->pick && tuning->pick->variant != tuning->usual)
        tuning->cost_against_usual = contender_cost(
            tuning->menu, tuning->analysis, tuning->pick->variant->name, tuning->usual->name);
    else
        tuning->usual = NULL;
}

/* So that the fresh rounds, and later commands, can take its name. */
static bool add_to_study(const Plan *plan, const Menu *menu, const Variant *variant, GError **error)
{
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
    *tuning =
        (Tuning){.menu = menu, .candidates = arena_list(arena), .contenders = arena_list(arena)};
    Plan confirming = *plan;
    g_autofree char *races = menu && tuned_variants_check(plan->work, error)
                                 ? work_scratch(plan->work, "tune", error)
                                 : NULL;
    if (!races || !search(arena, plan, menu, races, tuning, &confirming.settings.budget, error) ||
        !marked_folder_remove(races, error))
        return NULL;
    Question question = {base->name, false, arena_list(arena), plan->question->workloads, NULL};
    list_add(question.variants, base->name);
    EACH (const Contender, contender, tuning->contenders) {
        list_add(question.variants, contender->variant->name);
        if (!add_to_study(plan, menu, contender->variant, error))
            return NULL;
    }
    confirming.question = &question;
    confirming.guards = menu->held_out;
    g_autofree char *names = strings_join(question.variants, ", ");
    progress(PROGRESS_STEP, "measuring afresh: %s", names);
    if (!experiment_run(&confirming, store, error))
        return NULL;
    tuning->analysis = analyse(
        arena_keep(arena, dataset_from_session(store->session), (GDestroyNotify)dataset_free),
        &question);
    decide(tuning);
    return tuning;
}
