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
    double gain;         /* over the base, added up along the way */
    double fastest_gain; /* the same for the search's `fastest` */
    Picks tried;
    Picks remedies; /* that were taken to undo a harm */
    Search *search;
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
    if (climb->remedies & climb->best->picks & PICK(index))
        return candidates_find(climb->pool, without);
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

/* Sets its `harmed`. Its `gain` must be that over the best. */
static bool vet(Climb *climb, Candidate *candidate, GError **error)
{
    if (!candidates_vet(climb->pool, candidate, race_seconds(climb) / 3, error))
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

static int faster_first(const void *first, const void *second)
{
    double a = (*(const Candidate *const *)first)->gain.value,
           b = (*(const Candidate *const *)second)->gain.value;
    return (a < b) - (a > b);
}

/* Promotes the fastest of the heat that does no harm, and sets `harmful` to the fastest that does,
 * if that is faster still. Those that gained are worth one more try on top of the new best. */
static bool decide_heat(Climb *climb, const CandidateList *heat, Picks *worth_retrying,
                        const Candidate **harmful, GError **error)
{
    if (!candidates_race(climb->pool, heat, race_seconds(climb), true, error))
        return false;
    g_autoptr(CandidateList) gainers = list_new();
    EACH (Candidate, candidate, heat) {
        Picks added = candidate->picks & ~climb->best->picks;
        if (!is_gain(candidate->gain, has_lever(climb->menu, added)))
            continue;
        *worth_retrying |= added;
        list_add(gainers, candidate);
    }
    list_sort(gainers, faster_first);
    EACH (Candidate, candidate, gainers) {
        if (!vet(climb, candidate, error))
            return false;
        if (!candidate->harmed->len) {
            promote(climb, candidate);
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
    if (!harmful || mended == harmful->picks || !can_afford(climb, mended, -race_seconds(climb)))
        return true;
    climb->remedies |= mended & ~harmful->picks;
    g_autoptr(CandidateList) again = heat_new(climb);
    return heat_add(climb, again, mended, error) &&
           decide_heat(climb, again, &gained, &harmful, error);
}

/* What the study fixes may itself do harm. */
static bool mend_start(Climb *climb, GError **error)
{
    Candidate *start = climb->best;
    Picks picks = menu_with_remedies(climb->menu, start->picks);
    if (!vet(climb, start, error))
        return false;
    if (!start->harmed->len || picks == start->picks)
        return true;
    Candidate *mended = candidates_enter(climb->pool, picks, error);
    if (!mended || (!mended->problem && !vet(climb, mended, error)))
        return false;
    if (!mended->problem && !mended->harmed->len) {
        climb->remedies |= picks & ~start->picks;
        promote(climb, mended);
    }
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
        g_array_append_val(contributions,
                           ((Contribution){choice, gain, climb->remedies & PICK(choice_index)}));
        if (!isnan(gain.value) && !is_gain(gain, true))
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
    list_sort(leaner, faster_first);
    EACH (Candidate, candidate, leaner) {
        Picks removed = climb->best->picks & ~candidate->picks;
        if (!vet(climb, candidate, error))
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

static bool prune(Climb *climb, GArray *contributions, GError **error)
{
    for (;;) {
        Candidate *weakest = NULL;
        if (!find_weakest(climb, contributions, &weakest, error))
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
