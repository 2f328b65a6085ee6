#include "tune/search.h"

#include "base/progress.h"
#include "base/units.h"

#include <math.h>

#define LEAST_GAIN 0.005
#define RACE_SHARE 0.09 /* of the search's time, for one race */
#define CHEAP_SHARE 0.1 /* for a build that is worth making on the mere chance */
#define HEAT_SHARE 0.2  /* for the builds of one heat, after which what they show is used */
enum { HEAT_SIZE = 4 };

typedef struct {
    Candidates *pool;
    const Menu *menu;
    double limit;
    Candidate *best;
    double gain; /* over the base, added up along the way */
    Picks tried;
} Climb;

/* A flag must stand further out of the noise than a lever, since few flags help at all. */
static bool is_gain(Estimate gain, bool is_lever)
{
    return gain.value > LEAST_GAIN && gain.value > (is_lever ? 1 : 2) * gain.error;
}

static double race_seconds(const Climb *climb)
{
    return RACE_SHARE * climb->limit;
}

static bool is_cheap(const Climb *climb, Picks picks)
{
    return candidates_cost(climb->pool, picks) <= CHEAP_SHARE * climb->limit;
}

/* Levers are seldom idle, so a dear build is not spent on finding that out. */
static bool is_worth_removing(const Climb *climb, guint index)
{
    Picks without = menu_remove(climb->menu, climb->best->picks, index);
    return without != climb->best->picks &&
           (choice_is_flag(AT(climb->menu->choices, index)) || is_cheap(climb, without));
}

static double pruning_seconds(const Climb *climb)
{
    double seconds = race_seconds(climb);
    for (guint i = 0; i < climb->menu->choices->len; i++)
        if (is_worth_removing(climb, i))
            seconds +=
                candidates_cost(climb->pool, menu_remove(climb->menu, climb->best->picks, i));
    return seconds;
}

static bool can_afford(const Climb *climb, Picks picks, double reserve)
{
    return climb->pool->spent + candidates_cost(climb->pool, picks) + race_seconds(climb) +
               reserve <=
           climb->limit;
}

static CandidateList *heat_new(const Climb *climb)
{
    CandidateList *heat = list_new();
    list_add(heat, climb->best);
    return heat;
}

static bool heat_add(Climb *climb, CandidateList *heat, Picks picks, GError **error)
{
    Candidate *candidate = candidates_enter(climb->pool, picks, error);
    if (candidate && !list_has(heat, candidate))
        list_add(heat, candidate);
    return candidate;
}

static void promote(Climb *climb, Candidate *candidate)
{
    climb->gain += isfinite(candidate->gain.value) ? candidate->gain.value : 0;
    climb->best = candidate;
    progress(PROGRESS_STEP, "best so far: %s, at about %s in cost, after %s",
             candidate->variant->name, format_change(exp(-climb->gain)).text,
             format_duration(climb->pool->spent).text);
}

static bool has_lever(const Menu *menu, Picks picks)
{
    EACH (const TuneChoice, choice, menu->choices)
        if ((picks & PICK(choice_index)) && !choice_is_flag(choice))
            return true;
    return false;
}

/* Promotes the best of the heat, and gives the others that gained one more try on top of it. */
static bool run_heat(Climb *climb, const CandidateList *heat, Picks *worth_retrying, GError **error)
{
    if (!candidates_race(climb->pool, heat, race_seconds(climb), true, error))
        return false;
    Candidate *leader = NULL;
    EACH (Candidate, candidate, heat) {
        Picks added = candidate->picks & ~climb->best->picks;
        if (!is_gain(candidate->gain, has_lever(climb->menu, added)))
            continue;
        *worth_retrying |= added;
        leader = !leader || candidate->gain.value > leader->gain.value ? candidate : leader;
    }
    if (leader)
        promote(climb, leader);
    return true;
}

/* They need no build, and every later candidate can have the one that wins. */
static bool try_allocators(Climb *climb, GError **error)
{
    g_autoptr(CandidateList) heat = heat_new(climb);
    EACH (const TuneChoice, choice, climb->menu->choices) {
        Picks picks = menu_add(climb->menu, climb->best->picks, choice_index);
        if (choice->lever == LEVER_PRELOAD && can_afford(climb, picks, 0) &&
            !heat_add(climb, heat, picks, error))
            return false;
    }
    Picks gained = 0;
    EACH (const Candidate, candidate, heat)
        climb->tried |= candidate->picks;
    return run_heat(climb, heat, &gained, error);
}

/* LTO with PGO is nearly always the largest step, so it is taken in one. */
static bool try_levers(Climb *climb, GError **error)
{
    const Menu *menu = climb->menu;
    Picks start = climb->best->picks, tried_before = climb->tried,
          both = menu_with_lever(menu, menu_with_lever(menu, start, LEVER_LTO), LEVER_PGO);
    g_autoptr(CandidateList) heat = heat_new(climb);
    if (can_afford(climb, both, 0) && !heat_add(climb, heat, both, error))
        return false;
    const Candidate *usual = candidates_find(climb->pool, both);
    Picks footing = usual && !usual->problem ? both : start;
    EACH (const TuneChoice, choice, menu->choices) {
        Picks picks = menu_add(menu, footing, choice_index);
        bool is_big = choice->lever == LEVER_COMPILER || choice->lever == LEVER_LTO ||
                      choice->lever == LEVER_PGO || g_str_equal(choice->name, "O3");
        if (!is_big || heat->len > HEAT_SIZE || !is_cheap(climb, picks) ||
            !can_afford(climb, picks, race_seconds(climb)))
            continue;
        if (!heat_add(climb, heat, picks, error))
            return false;
        climb->tried |= PICK(choice_index);
    }
    Picks gained = 0;
    if (!run_heat(climb, heat, &gained, error))
        return false;
    /* What lost only in the company of those two, or won apart from the leader, gets a turn. */
    if ((climb->best->picks & footing) != footing)
        climb->tried = tried_before;
    EACH (const Candidate, candidate, heat)
        if (usual && candidate != climb->best && climb->best != usual &&
            candidate->gain.value > usual->gain.value + LEAST_GAIN)
            climb->tried &= ~(candidate->picks & ~both);
    return true;
}

/* The untried choice that promises most for its time; negative if there is time for none. */
static int choose_next(const Climb *climb)
{
    int next = -1;
    double most = 0;
    EACH (const TuneChoice, choice, climb->menu->choices) {
        Picks picks = menu_add(climb->menu, climb->best->picks, choice_index);
        if ((climb->tried & PICK(choice_index)) || picks == climb->best->picks ||
            !can_afford(climb, picks, pruning_seconds(climb)))
            continue;
        double rate = choice->promise /
                      (candidates_cost(climb->pool, picks) + race_seconds(climb) / HEAT_SIZE);
        if (rate > most) {
            most = rate;
            next = (int)choice_index;
        }
    }
    return next;
}

static bool try_the_rest(Climb *climb, GError **error)
{
    for (Picks retried = 0;;) {
        g_autoptr(CandidateList) heat = heat_new(climb);
        double until = climb->pool->spent + HEAT_SHARE * climb->limit;
        for (int next; heat->len <= HEAT_SIZE && climb->pool->spent < until &&
                       (next = choose_next(climb)) >= 0;) {
            if (!heat_add(climb, heat, menu_add(climb->menu, climb->best->picks, (guint)next),
                          error))
                return false;
            climb->tried |= PICK(next);
        }
        Picks gained = 0;
        if (heat->len == 1 || !run_heat(climb, heat, &gained, error))
            return heat->len == 1;
        climb->tried &= ~(gained & ~retried & ~climb->best->picks);
        retried |= gained;
    }
}

/* Sets `weakest` to the candidate without the choice that earns least, if one earns nothing. */
static bool weigh(Climb *climb, GArray *contributions, Candidate **weakest, GError **error)
{
    const Menu *menu = climb->menu;
    Picks picks = climb->best->picks;
    g_autoptr(CandidateList) heat = heat_new(climb);
    for (guint i = menu->choices->len; i-- > 0;) {
        Picks without = menu_remove(menu, picks, i);
        if (is_worth_removing(climb, i) &&
            (candidates_find(climb->pool, without) ||
             can_afford(climb, without, -race_seconds(climb) / 2)) &&
            !heat_add(climb, heat, without, error))
            return false;
    }
    if (!candidates_race(climb->pool, heat,
                         fmin(race_seconds(climb), climb->limit - climb->pool->spent), false,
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
        g_array_append_val(contributions, ((Contribution){choice, gain}));
        if (without && !isnan(gain.value) && !is_gain(gain, true) &&
            (!*weakest || without->gain.value > (*weakest)->gain.value))
            *weakest = without;
    }
    return true;
}

static bool prune(Climb *climb, GArray *contributions, GError **error)
{
    for (;;) {
        Candidate *weakest = NULL;
        if (!weigh(climb, contributions, &weakest, error))
            return false;
        if (!weakest)
            return true;
        promote(climb, weakest);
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

bool search_run(Candidates *pool, double seconds, Search *search, GError **error)
{
    const Menu *menu = pool->menu;
    Climb climb = {.pool = pool, .menu = menu, .limit = seconds};
    if (!candidates_enter(pool, 0, error) ||
        !(climb.best = candidates_enter(pool, menu_remove(menu, 0, 0), error)))
        return false;
    if (climb.best->problem)
        return fail(error, "the choices that 'tune' fixes do not work: %s", climb.best->problem);
    *search =
        (Search){NULL, arena_array(pool->arena, sizeof(Contribution)), arena_list(pool->arena)};
    if (!try_allocators(&climb, error) || !try_levers(&climb, error) ||
        !try_the_rest(&climb, error))
        return false;
    Picks built = 0;
    EACH (const Candidate, candidate, pool->tried)
        built |= candidate->picks;
    EACH (const TuneChoice, choice, menu->choices)
        if (!(built & PICK(choice_index)) &&
            menu_add(menu, climb.best->picks, choice_index) != climb.best->picks)
            list_add(search->untried, choice->name);
    if (!prune(&climb, search->contributions, error))
        return false;
    search->finalist = climb.best;
    return true;
}
