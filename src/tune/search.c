#include "tune/search.h"

#include "tune/prune.h"

#define HEAT_SHARE 0.2 /* for the builds of one heat, after which what they show is used */
enum { HEAT_SIZE = 4 };

static bool has_lever(const Menu *menu, Picks picks)
{
    EACH (const TuneChoice, choice, menu->choices)
        if ((picks & PICK(choice_index)) && !choice_is_flag(choice))
            return true;
    return false;
}

/* Promotes the fastest of the heat that does no harm, and sets `harmful` to the fastest that does,
 * if that is faster still. Those that gained are worth one more try on top of the new best. */
static bool decide_heat(Climb *climb, const CandidateList *heat, Picks *worth_retrying,
                        const Candidate **harmful, GError **error)
{
    if (!candidates_race(climb->pool, heat, climb_race_seconds(climb), true, error))
        return false;
    g_autoptr(CandidateList) gainers = list_new();
    EACH (Candidate, candidate, heat) {
        Picks added = candidate->picks & ~climb->best->picks;
        if (!is_clear_gain(candidate->gain, has_lever(climb->menu, added)))
            continue;
        *worth_retrying |= added;
        list_add(gainers, candidate);
    }
    list_sort(gainers, candidates_faster_first);
    EACH (Candidate, candidate, gainers) {
        if (!climb_vet(climb, candidate, error))
            return false;
        if (!candidate->harmed->len) {
            climb_promote(climb, candidate);
            break;
        }
        *harmful = *harmful ? *harmful : candidate;
    }
    return true;
}

/* The same, and then a harmful leader runs again with the remedies. */
static bool run_heat(Climb *climb, const CandidateList *heat, Picks *worth_retrying, GError **error)
{
    const Candidate *harmful = NULL;
    if (!decide_heat(climb, heat, worth_retrying, &harmful, error))
        return false;
    Picks mended = harmful ? menu_with_remedies(climb->menu, harmful->picks) : 0, gained = 0;
    if (!harmful || mended == harmful->picks ||
        !climb_can_afford(climb, mended, -climb_race_seconds(climb)))
        return true;
    Picks remedies = mended & ~harmful->picks;
    g_autoptr(CandidateList) again = heat_new(climb);
    if (!heat_add(climb, again, mended, error) ||
        !decide_heat(climb, again, &gained, &harmful, error))
        return false;
    climb->remedies |= climb->best->picks == mended ? remedies : 0;
    return true;
}

/* What the study fixes may itself do harm. */
static bool mend_start(Climb *climb, GError **error)
{
    Candidate *start = climb->best;
    Picks picks = menu_with_remedies(climb->menu, start->picks);
    if (!climb_vet(climb, start, error))
        return false;
    if (!start->harmed->len || picks == start->picks)
        return true;
    Candidate *mended = candidates_enter(climb->pool, picks, error);
    if (!mended || (!mended->problem && !climb_vet(climb, mended, error)))
        return false;
    if (!mended->problem && !mended->harmed->len) {
        climb->remedies |= picks & ~start->picks;
        climb_promote(climb, mended);
    }
    return true;
}

/* They need no build, and every later candidate can have the one that wins. */
static bool try_allocators(Climb *climb, GError **error)
{
    g_autoptr(CandidateList) heat = heat_new(climb);
    EACH (const TuneChoice, choice, climb->menu->choices) {
        Picks picks = menu_add(climb->menu, climb->best->picks, choice_index);
        if (choice->lever == LEVER_PRELOAD && climb_can_afford(climb, picks, 0) &&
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
    if (climb_can_afford(climb, both, 0) && !heat_add(climb, heat, both, error))
        return false;
    const Candidate *usual = candidates_find(climb->pool, both);
    Picks footing = usual && !usual->problem ? both : start;
    EACH (const TuneChoice, choice, menu->choices) {
        Picks picks = menu_add(menu, footing, choice_index);
        bool is_big = choice->lever == LEVER_COMPILER || choice->lever == LEVER_LTO ||
                      choice->lever == LEVER_PGO || g_str_equal(choice->name, "O3");
        if (!is_big || heat->len > HEAT_SIZE || !climb_is_cheap(climb, picks) ||
            !climb_can_afford(climb, picks, climb_race_seconds(climb)))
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
            !climb_can_afford(climb, picks, pruning_seconds(climb)))
            continue;
        double rate = choice->promise /
                      (candidates_cost(climb->pool, picks) + climb_race_seconds(climb) / HEAT_SIZE);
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

bool search_run(Candidates *pool, double seconds, Search *search, GError **error)
{
    const Menu *menu = pool->menu;
    Climb climb = {.pool = pool, .menu = menu, .limit = seconds, .search = search};
    if (!candidates_enter(pool, 0, error) ||
        !(climb.best = candidates_enter(pool, menu_remove(menu, 0, 0), error)))
        return false;
    if (climb.best->problem)
        return fail(error, "the choices that 'tune' fixes do not work: %s", climb.best->problem);
    *search = (Search){.steered = arena_take_list(pool->arena, strings_new()),
                       .contributions = arena_array(pool->arena, sizeof(Contribution)),
                       .untried = arena_list(pool->arena)};
    if (!mend_start(&climb, error) || !try_allocators(&climb, error) ||
        !try_levers(&climb, error) || !try_the_rest(&climb, error))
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
    if (climb.fastest_gain < climb.gain + LEAST_GAIN)
        search->fastest = NULL;
    return true;
}
