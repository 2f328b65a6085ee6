#include "tune/candidates.h"

#include "base/progress.h"
#include "process/launcher.h"
#include "tune/race.h"

#include <math.h>

/* In plain builds: with counters, the training, and with the profile. */
#define TRAINING_FACTOR 2.5
/* Of a build that trains: the last stage alone, and what BOLT adds to that. */
#define BORROWING_SHARE 0.6
#define BOLT_SHARE 0.3

Candidate *candidates_find(const Candidates *pool, Picks picks)
{
    EACH (Candidate, candidate, pool->tried)
        if (candidate->picks == picks)
            return candidate;
    return NULL;
}

static bool is_built(const Candidates *pool, const Candidate *candidate)
{
    return !candidate->problem &&
           candidate->picks == menu_build_picks(pool->menu, candidate->picks);
}

static const Candidate *find_donor(const Candidates *pool, Picks picks)
{
    EACH (const Candidate, other, pool->tried) {
        if (other->picks == picks)
            break;
        if (is_built(pool, other) && other->variant->build.pgo->len &&
            menu_profile_picks(pool->menu, other->picks) == menu_profile_picks(pool->menu, picks))
            return other;
    }
    return NULL;
}

typedef enum { BUILT_PLAIN, BUILT_TRAINED, BUILT_BORROWED } BuildKind;

static BuildKind build_kind(const Candidates *pool, Picks picks, const Variant *variant)
{
    return !variant->build.pgo->len  ? BUILT_PLAIN
           : find_donor(pool, picks) ? BUILT_BORROWED
                                     : BUILT_TRAINED;
}

double candidates_cost(const Candidates *pool, Picks picks)
{
    picks = menu_build_picks(pool->menu, picks);
    if (candidates_find(pool, picks))
        return 0;
    double longest[BUILT_BORROWED + 1] = {AT(pool->tried, 0)->seconds};
    EACH (const Candidate, other, pool->tried) {
        BuildKind kind = build_kind(pool, other->picks, other->variant);
        if (is_built(pool, other) && !other->variant->build.bolt->len)
            longest[kind] = fmax(longest[kind], other->seconds);
    }
    if (longest[BUILT_TRAINED] <= 0)
        longest[BUILT_TRAINED] = TRAINING_FACTOR * longest[BUILT_PLAIN];
    if (longest[BUILT_BORROWED] <= 0)
        longest[BUILT_BORROWED] = BORROWING_SHARE * longest[BUILT_TRAINED];
    const Variant *variant = menu_variant(pool->menu, picks);
    return longest[build_kind(pool, picks, variant)] +
           (variant->build.bolt->len ? BOLT_SHARE * longest[BUILT_TRAINED] : 0);
}

static bool admit(Candidates *pool, Candidate *candidate, GError **error)
{
    if (candidate->result)
        return true;
    const Candidate *donor = find_donor(pool, candidate->picks);
    return (candidate->result = experiment_add(pool->experiment, candidate->variant,
                                               donor ? donor->variant : NULL, error)) &&
           experiment_hold_to_output(pool->experiment, candidate->variant->name,
                                     pool->menu->base->name, error);
}

/* Takes `outcome`. `kills` is what launcher_kills gave before the step. */
static bool note_step(Candidates *pool, const char *step, json_t *outcome, bool had_failure,
                      int kills, GError **error)
{
    if (!had_failure)
        return journal_add(pool->journal, step, outcome, error);
    pool->saw_kill |= launcher_kills() != kills;
    journal_add_for_now(pool->journal, step, outcome);
    return true;
}

static bool has_failed_run(const SeriesList *all)
{
    EACH (const Series, series, all)
        for (guint i = 0; i < series->samples->len; i++)
            if (SAMPLE(series, i)->status == RUN_FAILED ||
                SAMPLE(series, i)->status == RUN_TIMED_OUT)
                return true;
    return false;
}

static json_t *try_candidate(Candidates *pool, Candidate *candidate, const char *step,
                             GError **error)
{
    double started = seconds_now();
    int kills = launcher_kills();
    if (!admit(pool, candidate, error))
        return NULL;
    const VariantResult *result = candidate->result;
    g_autofree char *identity = result->error ? NULL : variant_identity(result);
    json_t *outcome = json_pack("{so so sf}", "problem", json_text(result->error), "identity",
                                json_text(identity), "seconds",
                                candidate->picks ? seconds_now() - started : pool->spent);
    return note_step(pool, step, outcome, result->error, kills, error) ? outcome : NULL;
}

static Candidate *enter(Candidates *pool, Picks picks, GError **error)
{
    Candidate *candidate = candidates_find(pool, picks);
    if (candidate)
        return candidate;
    Arena *arena = pool->arena;
    candidate = arena_make(arena, Candidate);
    *candidate = (Candidate){
        .picks = picks, .variant = menu_variant(pool->menu, picks), .gain = {NAN, NAN, NAN}};
    const char *step = arena_printf(arena, "build %s", candidate->variant->name);
    json_t *outcome = journal_find(pool->journal, step);
    if (!outcome && !(outcome = try_candidate(pool, candidate, step, error)))
        return NULL;
    candidate->problem = arena_text(arena, json_get_text(outcome, "problem"));
    candidate->identity = arena_text(arena, json_get_text(outcome, "identity"));
    candidate->seconds = fmax(0, json_get_number(outcome, "seconds"));
    pool->spent = picks ? pool->spent + candidate->seconds : candidate->seconds;
    EACH (Candidate, other, pool->tried)
        if (!candidate->twin && candidate->identity &&
            g_strcmp0(other->identity, candidate->identity) == 0)
            candidate->twin = other;
    if (candidate->twin)
        progress(PROGRESS_STEP, "%s: the same code as %s", candidate->variant->name,
                 candidate->twin->variant->name);
    list_add(pool->tried, candidate);
    return candidate;
}

Candidate *candidates_enter(Candidates *pool, Picks picks, GError **error)
{
    Candidate *built = enter(pool, menu_build_picks(pool->menu, picks), error);
    if (!built || built->picks == picks)
        return built;
    /* Only a variant of the study can share its build. */
    VariantList *variants = pool->menu->study->variants;
    if (!FIND(variants, name, built->variant->name))
        list_add(variants, built->variant);
    return enter(pool, picks, error);
}

static Candidate *original_of(Candidate *candidate)
{
    return candidate->twin ? candidate->twin : candidate;
}

static json_t *run_race(Candidates *pool, const CandidateList *distinct, const char *step,
                        Race race, GError **error)
{
    double started = seconds_now();
    int kills = launcher_kills();
    g_autoptr(Strings) names = list_new();
    EACH (Candidate, candidate, distinct) {
        if (!admit(pool, candidate, error))
            return NULL;
        if (!candidate->result->error)
            list_add(names, candidate->variant->name);
        else if (!candidate_index &&
                 !fail(error,
                       "%s, the best so far, no longer works; --fresh starts the search anew",
                       candidate->variant->name))
            return NULL;
    }
    Task task = {.policy = race_policy(&race),
                 .purpose = step,
                 .variants = names,
                 .workloads = pool->menu->searched};
    const SeriesList *series = experiment_measure(pool->experiment, &task, error);
    if (!series)
        return NULL;
    json_t *by_name = json_object();
    EACH (const char, name, names) {
        Estimate gain = race_gain(series, (int)name_index);
        json_set(by_name, name,
                 json_pack("{so so so}", "value", json_number(gain.value), "error",
                           json_number(gain.error), "df", json_number(gain.df)));
    }
    json_t *outcome = json_pack("{so sf}", "gains", by_name, "seconds", seconds_now() - started);
    return note_step(pool, step, outcome, names->len < distinct->len || has_failed_run(series),
                     kills, error)
               ? outcome
               : NULL;
}

bool candidates_race(Candidates *pool, const CandidateList *candidates, double seconds,
                     bool drop_losers, GError **error)
{
    g_autoptr(CandidateList) distinct = list_new();
    g_autoptr(GString) step = g_string_new("race");
    EACH (Candidate, candidate, candidates) {
        if (candidate->problem || list_has(distinct, original_of(candidate)))
            continue;
        list_add(distinct, original_of(candidate));
        g_string_append_printf(step, " %s", original_of(candidate)->variant->name);
    }
    json_t *outcome = journal_find(pool->journal, step->str);
    if (!outcome && distinct->len > 1 &&
        !(outcome = run_race(pool, distinct, step->str, (Race){seconds, drop_losers}, error)))
        return false;
    pool->spent += fmax(0, json_get_number(outcome, "seconds"));
    EACH (Candidate, candidate, candidates) {
        const json_t *gain = json_object_get(json_object_get(outcome, "gains"),
                                             original_of(candidate)->variant->name);
        candidate->gain =
            original_of(candidate) == original_of(AT(candidates, 0))
                ? (Estimate){0, 0, 1}
                : (Estimate){json_get_number(gain, "value"), json_get_number(gain, "error"),
                             json_get_number(gain, "df")};
    }
    return true;
}

static json_t *run_vetting(Candidates *pool, Candidate *candidate, const char *step, double seconds,
                           GError **error)
{
    double started = seconds_now();
    int kills = launcher_kills();
    const Menu *menu = pool->menu;
    if (!admit(pool, candidate, error))
        return NULL;
    g_autoptr(Strings) names = list_new();
    list_add(names, menu->base->name);
    list_add(names, candidate->variant->name);
    Task task = {.policy = race_policy(&(Race){seconds, false}),
                 .purpose = step,
                 .variants = names,
                 .workloads = menu->held_out};
    const SeriesList *series = NULL;
    if (!candidate->result->error && !(series = experiment_measure(pool->experiment, &task, error)))
        return NULL;
    g_autoptr(Strings) harmed =
        series ? race_harm(series, menu->study->tune.max_loss) : strings_copy(menu->held_out);
    json_t *outcome =
        json_pack("{so sf}", "harmed", json_strings(harmed), "seconds", seconds_now() - started);
    return note_step(pool, step, outcome, !series || has_failed_run(series), kills, error) ? outcome
                                                                                           : NULL;
}

bool candidates_vet(Candidates *pool, Candidate *candidate, double seconds, GError **error)
{
    Candidate *original = original_of(candidate);
    if (!original->harmed && (!original->picks || !pool->menu->held_out->len))
        original->harmed = arena_list(pool->arena);
    if (!original->harmed) {
        const char *step = arena_printf(pool->arena, "vet %s", original->variant->name);
        json_t *outcome = journal_find(pool->journal, step);
        if (!outcome && !(outcome = run_vetting(pool, original, step, seconds, error)))
            return false;
        pool->spent += fmax(0, json_get_number(outcome, "seconds"));
        original->harmed = arena_take_list(pool->arena, json_get_strings(outcome, "harmed"));
    }
    candidate->harmed = original->harmed;
    return true;
}
