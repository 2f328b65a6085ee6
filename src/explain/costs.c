#include "explain/steps.h"

#include <math.h>

/* A smaller change, as a share of the whole, explains nothing. */
#define LEAST_SHARE 0.005
#define LEAST_EXACT_SHARE 0.001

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
                               .low = NAN,
                               .high = NAN};
    for (int side = 0; side < SIDES; side++) {
        change->cost[side] = change->sides[side]->cost / explanation->profiling.rounds;
        explanation->total[side] += change->cost[side];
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

/* The plain mean, so that the changes add up. Counting samples sets a floor on its error. */
static Estimate estimate_change(const Explanation *explanation, const FunctionChange *change)
{
    const Profiling *profiling = &explanation->profiling;
    g_autofree double *differences = g_new(double, profiling->rounds);
    for (int round = 0; round < profiling->rounds; round++)
        differences[round] = cost_in_round(change->sides[AFTER], round) -
                             cost_in_round(change->sides[BEFORE], round);
    Estimate estimate = estimate_mean(differences, (size_t)profiling->rounds);
    double variance = change->cost[BEFORE] * profiling->weights[BEFORE] +
                      change->cost[AFTER] * profiling->weights[AFTER];
    estimate.error = fmax(estimate.error, sqrt(variance / profiling->rounds));
    return estimate;
}

static void judge_samples(Explanation *explanation)
{
    FunctionChangeList *functions = explanation->functions;
    g_autofree double *p = g_new(double, functions->len + 1),
                      *adjusted = g_new(double, functions->len + 1);
    double least = LEAST_SHARE * explanation->total[BEFORE];
    EACH (FunctionChange, change, functions) {
        p[change_index] = NAN;
        if (change->cost[BEFORE] + change->cost[AFTER] <= 0)
            continue;
        Estimate estimate = estimate_change(explanation, change);
        change->low = estimate.value - estimate_half_width(estimate, CONFIDENCE);
        change->high = estimate.value + estimate_half_width(estimate, CONFIDENCE);
        if (fmax(change->cost[BEFORE], change->cost[AFTER]) >= least)
            p[change_index] = estimate_p(estimate);
    }
    holm_adjust(p, adjusted, functions->len);
    EACH (FunctionChange, change, functions)
        change->clear =
            adjusted[change_index] < SIGNIFICANCE && fabs(change_in_cost(change)) >= least;
}

static Ratio compare_totals(const Explanation *explanation)
{
    int rounds = explanation->profiling.rounds;
    double ratio = explanation->total[AFTER] / explanation->total[BEFORE];
    g_autofree double *residuals = g_new0(double, rounds);
    EACH (const FunctionChange, change, explanation->functions)
        for (int round = 0; round < rounds; round++)
            residuals[round] += (cost_in_round(change->sides[AFTER], round) -
                                 ratio * cost_in_round(change->sides[BEFORE], round)) /
                                explanation->total[AFTER];
    Estimate estimate = estimate_mean(residuals, (size_t)rounds);
    estimate.value = log(ratio);
    return ratio_from_log(estimate, CONFIDENCE);
}

static int by_change(const void *a, const void *b)
{
    const FunctionChange *left = *(FunctionChange *const *)a, *right = *(FunctionChange *const *)b;
    double gap = fabs(change_in_cost(right)) - fabs(change_in_cost(left));
    if (gap == 0)
        gap = right->cost[BEFORE] - left->cost[BEFORE];
    return gap != 0 ? (gap > 0) - (gap < 0)
                    : strcmp(left->function->family, right->function->family);
}

void compare_costs(Explanation *explanation)
{
    pair_functions(explanation);
    list_sort(explanation->functions, by_change);
    explanation->total_ratio = compare_totals(explanation);
    if (!explanation->exact)
        judge_samples(explanation);
    EACH (FunctionChange, change, explanation->functions) {
        if (explanation->exact)
            change->clear =
                fabs(change_in_cost(change)) > LEAST_EXACT_SHARE * explanation->total[BEFORE];
        change->clear &= !explanation->identical;
    }
}
