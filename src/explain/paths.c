#include "explain/paths.h"

/* Of the whole of both builds. Less has too few samples to show a change. */
#define LEAST_PATH_SHARE 0.015
/* A path with less than this share of its cost on one side is as good as missing there. */
#define ONE_SIDED_SHARE 0.05
/* Of the cost of a path, which one that gives it its name must have. */
#define LEAST_HALF_SHARE 0.3

static void add_own_cost(const CallNode *node, Shift *shift, double *changes)
{
    for (int side = 0; side < SIDES; side++)
        shift->cost[side] += node->own_cost[side];
    for (guint round = 0; node->changes && round < node->changes->len; round++)
        changes[round] += g_array_index(node->changes, double, round);
}

static void add_branch(const CallNode *node, Shift *shift, double *changes)
{
    add_own_cost(node, shift, changes);
    EACH (const CallNode, callee, node->callees)
        add_branch(callee, shift, changes);
}

/* The choice looks at the sum of the sides, which says nothing of their difference. */
static void add_paths(const Profile *profile, const CallNode *node, Activity activity, double least,
                      PathList *paths)
{
    Arena *arena = profile->tree->arena;
    double *changes = arena_keep(arena, g_new0(double, profile->rounds), g_free);
    Path path = {node, activity, NO_SHIFT, changes};
    add_own_cost(node, &path.shift, changes);
    EACH (const CallNode, callee, node->callees) {
        if (!node->function || callee->cost[BEFORE] + callee->cost[AFTER] >= least)
            add_paths(profile, callee, activity, least, paths);
        else
            add_branch(callee, &path.shift, changes);
    }
    if (path.shift.cost[BEFORE] + path.shift.cost[AFTER] > 0)
        list_add(paths, arena_keep(arena, g_memdup2(&path, sizeof path), g_free));
}

/* The side that has nearly all of its cost, or -1. */
static int only_side(const Path *path)
{
    for (int side = 0; side < SIDES; side++)
        if (path->shift.cost[AFTER - side] < ONE_SIDED_SHARE * path->shift.cost[side])
            return side;
    return -1;
}

static bool ends_in_kernel(const CallNode *node)
{
    return g_str_equal(node->function->name, KERNEL_OBJECT);
}

/* Whether `part` is `whole` with frames left out or nameless. */
static bool is_part_of(const CallNode *part, const CallNode *whole)
{
    int matched = 0;
    if (ends_in_kernel(part) != ends_in_kernel(whole))
        return false;
    for (; part->function; part = part->caller) {
        if (*part->function->name == '[')
            continue;
        while (whole->function && !g_str_equal(whole->function->family, part->function->family))
            whole = whole->caller;
        if (!whole->function)
            return false;
        whole = whole->caller;
        matched++;
    }
    return matched;
}

/* A path that one build lacks, and one like it that the other lacks, are the same work with frames
 * lost: to a jump that could not be followed, or to a cut. Apart they would be two false changes.
 */
static void join_halves(const Profile *profile, PathList *paths)
{
    g_autoptr(GHashTable) sides = g_hash_table_new(NULL, NULL);
    EACH (Path, path, paths)
        g_hash_table_insert(sides, path, GINT_TO_POINTER(only_side(path)));
    for (guint i = paths->len; i-- > 0;) {
        const Path *part = AT(paths, i);
        int side = GPOINTER_TO_INT(g_hash_table_lookup(sides, part));
        Path *best = NULL;
        EACH (Path, whole, paths)
            if (side >= 0 && whole->activity == part->activity &&
                GPOINTER_TO_INT(g_hash_table_lookup(sides, whole)) == AFTER - side &&
                whole->shift.cost[AFTER - side] >= LEAST_HALF_SHARE * part->shift.cost[side] &&
                is_part_of(part->node, whole->node) &&
                (!best || fabs(shift_size(&whole->shift) + shift_size(&part->shift)) <
                              fabs(shift_size(&best->shift) + shift_size(&part->shift))))
                best = whole;
        if (!best)
            continue;
        for (int each = 0; each < SIDES; each++)
            best->shift.cost[each] += part->shift.cost[each];
        for (int round = 0; round < profile->rounds; round++)
            best->changes[round] += part->changes[round];
        list_remove_at(paths, i);
    }
}

static int by_change(const void *a, const void *b)
{
    return shifts_compare(&(*(Path *const *)a)->shift, &(*(Path *const *)b)->shift);
}

/* Of the activities from `first` up to `end`. `ratio` may be NULL. */
static Shift compare_time(const Profile *profile, int first, int end, Ratio *ratio)
{
    int rounds = profile->rounds;
    g_autofree double *before = g_new0(double, rounds), *after = g_new0(double, rounds),
                      *changes = g_new0(double, rounds);
    Shift shift = NO_SHIFT;
    for (int round = 0; round < rounds; round++) {
        for (int activity = first; activity < end; activity++) {
            before[round] += ROUND_TIMES(profile, round).of[BEFORE][activity];
            after[round] += ROUND_TIMES(profile, round).of[AFTER][activity];
        }
        changes[round] = after[round] - before[round];
        shift.cost[BEFORE] += before[round] / rounds;
        shift.cost[AFTER] += after[round] / rounds;
    }
    shift_estimate(&shift, changes, rounds, end <= FOR_LOCK ? profile->ticks : NULL);
    if (ratio)
        *ratio = ratio_of_rounds(before, after, rounds);
    return shift;
}

static void compare_times(Profile *profile, double doubt)
{
    g_autoptr(ShiftList) shifts = list_new();
    for (int activity = 0; activity < ACTIVITIES; activity++) {
        profile->time[activity] = compare_time(profile, activity, activity + 1, NULL);
        list_add(shifts, &profile->time[activity]);
    }
    profile->waiting = compare_time(profile, FOR_LOCK, ACTIVITIES, NULL);
    profile->whole = compare_time(profile, 0, ACTIVITIES, &profile->whole_ratio);
    list_add(shifts, &profile->waiting);
    list_add(shifts, &profile->whole);
    shifts_judge(shifts, profile->whole.cost, false, doubt);
    g_autofree double *before = g_new(double, profile->rounds),
                      *after = g_new(double, profile->rounds);
    for (int round = 0; round < profile->rounds; round++) {
        profile->wall +=
            (before[round] = ROUND_TIMES(profile, round).wall[BEFORE]) / profile->rounds;
        after[round] = ROUND_TIMES(profile, round).wall[AFTER];
    }
    profile->wall_ratio = ratio_of_rounds(before, after, profile->rounds);
}

/* The cost that may only have moved between whole stacks and those that are cut short or missing.
 */
static double moved_by_gaps(const Profile *profile, const double *whole)
{
    double rest = profile->with_stack[AFTER] - profile->cut_short[AFTER] -
                  (profile->with_stack[BEFORE] - profile->cut_short[BEFORE]),
           gaps = whole[AFTER] - whole[BEFORE] - rest;
    return gaps * rest < 0 ? fmin(fabs(gaps), fabs(rest)) : 0;
}

void paths_compare(Profile *profile, bool identical)
{
    CallNode *const *roots = profile->tree->roots;
    double whole[SIDES] = {0};
    for (int activity = 0; activity < ACTIVITIES; activity++)
        for (int side = 0; side < SIDES; side++)
            whole[side] += roots[activity]->cost[side];
    double least = LEAST_PATH_SHARE * (whole[BEFORE] + whole[AFTER]);
    for (int activity = 0; activity < ACTIVITIES; activity++)
        add_paths(profile, roots[activity], (Activity)activity, least, profile->paths);
    add_paths(profile, roots[TREE_OF_IDLING], FOR_UNKNOWN, 0, profile->idle_paths);
    if (!profile->exact)
        join_halves(profile, profile->paths);
    list_sort(profile->paths, by_change);
    list_sort(profile->idle_paths, by_change);
    g_autoptr(ShiftList) shifts = list_new();
    EACH (Path, path, profile->paths) {
        if (!profile->exact)
            shift_estimate(&path->shift, path->changes, profile->rounds,
                           activity_is_waiting(path->activity) ? NULL : profile->ticks);
        list_add(shifts, &path->shift);
    }
    double doubt = identical ? (double)INFINITY : profile_doubt(profile, whole[BEFORE]);
    shifts_judge(shifts, whole, profile->exact, doubt + moved_by_gaps(profile, whole));
    compare_times(profile, doubt);
}
