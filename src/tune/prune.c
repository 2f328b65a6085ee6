#include "tune/prune.h"

#include <math.h>

/* Levers are seldom idle, so a dear build is not spent on finding that out. */
static bool is_worth_removing(const Climb *climb, guint index)
{
    Picks without = menu_remove(climb->menu, climb->best->picks, index);
    if (climb->remedies & climb->best->picks & PICK(index))
        return candidates_find(climb->pool, without);
    return without != climb->best->picks &&
           (choice_is_flag(AT(climb->menu->choices, index)) || climb_is_cheap(climb, without));
}

double pruning_seconds(const Climb *climb)
{
    double seconds = climb_race_seconds(climb);
    for (guint i = 0; i < climb->menu->choices->len; i++)
        if (is_worth_removing(climb, i))
            seconds +=
                candidates_cost(climb->pool, menu_remove(climb->menu, climb->best->picks, i));
    return seconds;
}

/* Adds to `leaner` the candidates without a choice that earns nothing. */
static bool weigh(Climb *climb, GArray *contributions, CandidateList *leaner, GError **error)
{
    const Menu *menu = climb->menu;
    Picks picks = climb->best->picks;
    g_autoptr(CandidateList) heat = heat_new(climb);
    for (guint i = menu->choices->len; i-- > 0;) {
        Picks without = menu_remove(menu, picks, i);
        if (is_worth_removing(climb, i) &&
            (candidates_find(climb->pool, without) ||
             climb_can_afford(climb, without, -climb_race_seconds(climb) / 2)) &&
            !heat_add(climb, heat, without, error))
            return false;
    }
    if (!candidates_race(climb->pool, heat,
                         fmin(climb_race_seconds(climb), climb->limit - climb->pool->spent), false,
                         error))
        return false;
    g_array_set_size(contributions, 0);
    EACH (const TuneChoice, choice, menu->choices) {
        if (!(picks & PICK(choice_index)))
            continue;
        Candidate *without = candidates_find(climb->pool, menu_remove(menu, picks, choice_index));
        Estimate gain = without && without != climb->best && list_has(heat, without)
                            ? without->gain
                            : (Estimate){NAN, NAN, NAN};
        gain.value = -gain.value;
        g_array_append_val(contributions,
                           ((Contribution){choice, gain, climb->remedies & PICK(choice_index)}));
        if (!isnan(gain.value) && !is_clear_gain(gain, true))
            list_add(leaner, without);
    }
    return true;
}

/* Sets `weakest` to the candidate without the choice that earns least, of those that earn nothing
 * and guard no held-out workload. */
static bool find_weakest(Climb *climb, GArray *contributions, Candidate **weakest, GError **error)
{
    g_autoptr(CandidateList) leaner = list_new();
    if (!weigh(climb, contributions, leaner, error))
        return false;
    list_sort(leaner, candidates_faster_first);
    EACH (Candidate, candidate, leaner) {
        Picks removed = climb->best->picks & ~candidate->picks;
        if (!climb_vet(climb, candidate, error))
            return false;
        if (!candidate->harmed->len) {
            *weakest = candidate;
            break;
        }
        for (guint i = 0; i < contributions->len; i++) {
            Contribution *contribution = &g_array_index(contributions, Contribution, i);
            contribution->protects |=
                removed == PICK(list_index(climb->menu->choices, contribution->choice));
        }
    }
    return true;
}

bool prune(Climb *climb, GArray *contributions, GError **error)
{
    for (;;) {
        Candidate *weakest = NULL;
        if (!find_weakest(climb, contributions, &weakest, error))
            return false;
        if (!weakest)
            return true;
        climb_promote(climb, weakest);
        if (climb->pool->spent < climb->limit)
            continue;
        for (guint i = contributions->len; i-- > 0;) {
            int index = list_index(climb->menu->choices,
                                   g_array_index(contributions, Contribution, i).choice);
            if (!(weakest->picks & PICK(index)))
                g_array_remove_index(contributions, i);
        }
        return true;
    }
}
