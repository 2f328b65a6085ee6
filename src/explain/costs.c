#include "explain/steps.h"

/* Several static functions of one name in one file: overloads, lambdas or methods. */
static Facts *take_partner(FactsList *candidates, const Facts *facts, guint rivals)
{
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Facts *candidate = AT(candidates, i);
        if ((rivals == 1 && candidates->len == 1) ||
            candidate->function->line == facts->function->line ||
            (strchr(facts->function->name, '(') &&
             g_str_equal(candidate->function->name, facts->function->name)))
            return list_remove_at(candidates, i);
    }
    return NULL;
}

static GHashTable *group_by_family(const Program *program)
{
    GHashTable *families = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, list_free);
    EACH (Facts, facts, program->all_facts) {
        FactsList *family = g_hash_table_lookup(families, facts->function->family);
        if (!family)
            table_put(families, facts->function->family, family = list_new());
        list_add(family, facts);
    }
    return families;
}

static void add_pair(Explanation *explanation, Facts *before, Facts *after,
                     const Function *function)
{
    Arena *arena = explanation->arena;
    FunctionChange *change = arena_make(arena, FunctionChange);
    *change = (FunctionChange){.function = function,
                               .sides = {before ? before : arena_make(arena, Facts),
                                         after ? after : arena_make(arena, Facts)},
                               .shift = NO_SHIFT};
    for (int side = 0; side < SIDES; side++) {
        change->shift.cost[side] = change->sides[side]->cost / explanation->profile->rounds;
        explanation->total[side] += change->shift.cost[side];
    }
    change->same_instructions = before && after && before->hash && before->hash == after->hash;
    list_add(explanation->functions, change);
}

static void pair_functions(Explanation *explanation)
{
    g_autoptr(GHashTable) before = group_by_family(explanation->programs[BEFORE]),
                          after = group_by_family(explanation->programs[AFTER]);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    EACH (Facts, facts, explanation->programs[BEFORE]->all_facts) {
        const char *family = facts->function->family;
        Facts *partner =
            take_partner(g_hash_table_lookup(after, family), facts,
                         ((const FactsList *)g_hash_table_lookup(before, family))->len);
        g_hash_table_add(taken, partner);
        /* Only a function that is not wholly inlined has its full name. */
        bool fuller = partner && strlen(partner->function->name) >= strlen(facts->function->name);
        add_pair(explanation, facts, partner, fuller ? partner->function : facts->function);
    }
    EACH (Facts, facts, explanation->programs[AFTER]->all_facts)
        if (!g_hash_table_contains(taken, facts))
            add_pair(explanation, NULL, facts, facts->function);
}

static double cost_in_round(const Facts *facts, int round)
{
    return facts->costs && (guint)round < facts->costs->len
               ? g_array_index(facts->costs, double, round)
               : 0;
}

static void compare_rounds(Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    g_autofree double *before = g_new0(double, profile->rounds),
                      *after = g_new0(double, profile->rounds),
                      *changes = g_new(double, profile->rounds);
    EACH (FunctionChange, change, explanation->functions) {
        for (int round = 0; round < profile->rounds; round++) {
            double was = cost_in_round(change->sides[BEFORE], round),
                   is = cost_in_round(change->sides[AFTER], round);
            before[round] += was;
            after[round] += is;
            changes[round] = is - was;
        }
        if (!profile->exact && change->shift.cost[BEFORE] + change->shift.cost[AFTER] > 0)
            shift_estimate(&change->shift, changes, profile->rounds, profile->ticks);
    }
    explanation->total_ratio = ratio_of_rounds(before, after, profile->rounds);
}

static int by_change(const void *a, const void *b)
{
    const FunctionChange *left = *(FunctionChange *const *)a, *right = *(FunctionChange *const *)b;
    int order = shifts_compare(&left->shift, &right->shift);
    return order ? order : strcmp(left->function->family, right->function->family);
}

void compare_costs(Explanation *explanation)
{
    pair_functions(explanation);
    list_sort(explanation->functions, by_change);
    compare_rounds(explanation);
    g_autoptr(ShiftList) shifts = list_new();
    EACH (FunctionChange, change, explanation->functions)
        list_add(shifts, &change->shift);
    const Profile *profile = explanation->profile;
    const double *whole = profile->exact ? explanation->total : profile->whole.cost;
    if (!explanation->identical)
        shifts_judge(shifts, whole, profile->exact, profile_doubt(profile, whole[BEFORE]));
}
