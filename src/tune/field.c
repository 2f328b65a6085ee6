#include "tune/field.h"

#include "base/digest.h"
#include "base/progress.h"

#include <math.h>

/* Three builds' worth: with counters, the training, and with the profile. */
#define TRAINING_FACTOR 3.0

Candidate *field_find(const Field *field, Picks picks)
{
    EACH (Candidate, candidate, field->candidates)
        if (candidate->picks == picks)
            return candidate;
    return NULL;
}

static const Candidate *find_donor(const Field *field, Picks picks)
{
    EACH (const Candidate, other, field->candidates)
        if (other->code && other->variant->build.pgo->len && other->picks != picks &&
            menu_profile_picks(field->menu, other->picks) == menu_profile_picks(field->menu, picks))
            return other;
    return NULL;
}

double field_cost(const Field *field, Picks picks)
{
    if (field_find(field, picks))
        return 0;
    const Variant *variant = menu_variant(field->menu, picks);
    bool borrows = find_donor(field, picks);
    double like = 0, plain = 0;
    EACH (const Candidate, other, field->candidates) {
        plain = other_index ? plain : other->seconds;
        if (!other->problem && !other->variant->build.pgo->len == !variant->build.pgo->len &&
            !other->variant->build.bolt->len == !variant->build.bolt->len)
            like = borrows && like > 0 ? fmin(like, other->seconds) : fmax(like, other->seconds);
    }
    return like > 0 ? like
                    : plain * (1 + (variant->build.pgo->len ? TRAINING_FACTOR - 1 : 0) +
                               (variant->build.bolt->len ? 1 : 0));
}

static bool admit(Field *field, Candidate *candidate, GError **error)
{
    Experiment *experiment = field->experiment;
    const Entrant *base = FIND(experiment->entrants, name, field->menu->base->name);
    if (candidate->entrant ||
        (candidate->entrant = FIND(experiment->entrants, name, candidate->variant->name)))
        return true;
    const Candidate *donor = find_donor(field, candidate->picks);
    const Recipe *recipe = !donor ? NULL
                           : donor->entrant
                               ? donor->entrant->recipe
                               : recipe_make(experiment->project, donor->variant, NULL);
    return (candidate->entrant = experiment_admit(experiment, candidate->variant, recipe, error)) &&
           race_check_output(experiment, base, candidate->entrant, error);
}

static json_t *try_candidate(Field *field, Candidate *candidate, const char *step, GError **error)
{
    double started = seconds_now();
    if (!admit(field, candidate, error))
        return NULL;
    const VariantResult *result = candidate->entrant->result;
    g_autoptr(GChecksum) digest = digest_new();
    digest_table(digest, result->binaries);
    g_autofree char *code = digest_key(digest);
    json_t *outcome = json_pack("{so so sf}", "problem", json_text(result->error), "code",
                                json_text(result->error ? NULL : code), "seconds",
                                candidate->picks ? seconds_now() - started : field->spent);
    return journal_add(field->journal, step, outcome, error) ? outcome : NULL;
}

Candidate *field_enter(Field *field, Picks picks, GError **error)
{
    Candidate *candidate = field_find(field, picks);
    if (candidate)
        return candidate;
    Arena *arena = field->arena;
    candidate = arena_make(arena, Candidate);
    *candidate = (Candidate){
        .picks = picks, .variant = menu_variant(field->menu, picks), .gain = {NAN, NAN, NAN}};
    const char *step = arena_printf(arena, "build %s", candidate->variant->name);
    json_t *outcome = journal_find(field->journal, step);
    if (!outcome && !(outcome = try_candidate(field, candidate, step, error)))
        return NULL;
    candidate->problem = arena_text(arena, json_get_text(outcome, "problem"));
    candidate->code = arena_text(arena, json_get_text(outcome, "code"));
    candidate->seconds = fmax(0, json_get_number(outcome, "seconds"));
    field->spent = picks ? field->spent + candidate->seconds : candidate->seconds;
    EACH (Candidate, other, field->candidates)
        if (!candidate->twin && candidate->code && g_strcmp0(other->code, candidate->code) == 0)
            candidate->twin = other;
    if (candidate->twin)
        progress(PROGRESS_STEP, "%s: the same code as %s", candidate->variant->name,
                 candidate->twin->variant->name);
    list_add(field->candidates, candidate);
    return candidate;
}

static Candidate *original_of(Candidate *candidate)
{
    return candidate->twin ? candidate->twin : candidate;
}

static json_t *run_race(Field *field, const CandidateList *distinct, double seconds,
                        bool drop_losers, GError **error)
{
    double started = seconds_now();
    g_autoptr(EntrantList) entrants = list_new();
    EACH (Candidate, candidate, distinct) {
        if (!admit(field, candidate, error))
            return NULL;
        if (!candidate->entrant->result->error)
            list_add(entrants, candidate->entrant);
        else if (!candidate_index &&
                 !fail(error,
                       "%s, the best so far, no longer works; --fresh starts the search anew",
                       candidate->variant->name))
            return NULL;
    }
    g_autofree Estimate *gains = g_new(Estimate, entrants->len + 1);
    if (!race_run(field->experiment, entrants, seconds, drop_losers, gains, error))
        return NULL;
    json_t *by_name = json_object();
    EACH (const Entrant, entrant, entrants) {
        Estimate gain = gains[entrant_index];
        json_set(by_name, entrant->name,
                 json_pack("{so so so}", "value", json_number(gain.value), "error",
                           json_number(gain.error), "df", json_number(gain.df)));
    }
    return json_pack("{so sf}", "gains", by_name, "seconds", seconds_now() - started);
}

bool field_race(Field *field, const CandidateList *candidates, double seconds, bool drop_losers,
                GError **error)
{
    g_autoptr(CandidateList) distinct = list_new();
    g_autoptr(GString) step = g_string_new("race");
    EACH (Candidate, candidate, candidates) {
        if (candidate->problem || list_has(distinct, original_of(candidate)))
            continue;
        list_add(distinct, original_of(candidate));
        g_string_append_printf(step, " %s", original_of(candidate)->variant->name);
    }
    json_t *outcome = journal_find(field->journal, step->str);
    if (!outcome && distinct->len > 1 &&
        !((outcome = run_race(field, distinct, seconds, drop_losers, error)) &&
          journal_add(field->journal, step->str, outcome, error)))
        return false;
    field->spent += fmax(0, json_get_number(outcome, "seconds"));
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
