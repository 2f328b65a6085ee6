#include "tune/climb.h"

#include "base/progress.h"
#include "base/units.h"

#include <math.h>

#define RACE_SHARE 0.09 /* of the search's time, for one race */
#define CHEAP_SHARE 0.1 /* for a build that is worth making on the mere chance */

bool is_clear_gain(Estimate gain, bool is_lever)
{
    return gain.value > LEAST_GAIN && gain.value > (is_lever ? 1 : 2) * gain.error;
}

double climb_race_seconds(const Climb *climb)
{
    return RACE_SHARE * climb->limit;
}

bool climb_is_cheap(const Climb *climb, Picks picks)
{
    return candidates_cost(climb->pool, picks) <= CHEAP_SHARE * climb->limit;
}

bool climb_can_afford(const Climb *climb, Picks picks, double reserve)
{
    return climb->pool->spent + candidates_cost(climb->pool, picks) + climb_race_seconds(climb) +
               reserve <=
           climb->limit;
}

CandidateList *heat_new(const Climb *climb)
{
    CandidateList *heat = list_new();
    list_add(heat, climb->best);
    return heat;
}

bool heat_add(Climb *climb, CandidateList *heat, Picks picks, GError **error)
{
    Candidate *candidate = candidates_enter(climb->pool, picks, error);
    if (candidate && !list_has(heat, candidate))
        list_add(heat, candidate);
    return candidate;
}

void climb_promote(Climb *climb, Candidate *candidate)
{
    climb->gain += isfinite(candidate->gain.value) ? candidate->gain.value : 0;
    climb->best = candidate;
    progress(PROGRESS_STEP, "best so far: %s, at about %s in cost, after %s",
             candidate->variant->name, format_change(exp(-climb->gain)).text,
             format_duration(climb->pool->spent).text);
}

bool climb_vet(Climb *climb, Candidate *candidate, GError **error)
{
    if (!candidates_vet(climb->pool, candidate, climb_race_seconds(climb) / 3, error))
        return false;
    if (!candidate->harmed->len)
        return true;
    g_autofree char *names = strings_join(candidate->harmed, ", ");
    progress(PROGRESS_STEP, "%s loses on %s, which was held out", candidate->variant->name, names);
    EACH (const char, workload, candidate->harmed)
        strings_include(climb->search->steered, workload);
    if (climb->gain + candidate->gain.value > climb->fastest_gain) {
        climb->fastest_gain = climb->gain + candidate->gain.value;
        climb->search->fastest = candidate;
    }
    return true;
}

int candidates_faster_first(const void *first, const void *second)
{
    double a = (*(const Candidate *const *)first)->gain.value,
           b = (*(const Candidate *const *)second)->gain.value;
    return (a < b) - (a > b);
}
