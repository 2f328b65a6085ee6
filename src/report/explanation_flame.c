/* Lays a profile out as a differential flame graph. */
#include "report/explanation_parts.h"

#include "base/text.h"

#define LEAST_WIDTH 0.003
/* The share of the whole that a change needs for the full colour, so that noise stays pale. */
#define FULL_COLOUR_SHARE 0.05
enum { MOST_ROWS = 60 };

typedef struct {
    Arena *arena;
    const Explanation *explanation;
    GArray *boxes;
    double total; /* of both builds, so that what only one of them has shows too */
} Flame;

static double sum_of(const CallNode *node)
{
    return node->cost[BEFORE] + node->cost[AFTER];
}

static int by_sum(const void *a, const void *b)
{
    double left = sum_of(*(CallNode *const *)a), right = sum_of(*(CallNode *const *)b);
    return (left < right) - (left > right);
}

static void add_boxes(const Flame *flame, const CallNode *node, const char *name, int depth,
                      double left)
{
    const Profile *profile = flame->explanation->profile;
    double width = sum_of(node) / flame->total, change = node->cost[AFTER] - node->cost[BEFORE];
    if (width < LEAST_WIDTH || depth == MOST_ROWS)
        return;
    name = arena_take_text(flame->arena, text_printable(name, -1));
    Label before = profile_cost(profile, node->cost[BEFORE], false);
    const char *details = flame->explanation->alone
                              ? arena_printf(flame->arena, "%s: %s", name, before.text)
                              : arena_printf(flame->arena, "%s: %s to %s (%s)", name, before.text,
                                             profile_cost(profile, node->cost[AFTER], false).text,
                                             profile_cost(profile, change, true).text);
    double strength = 2 * change / fmax(sum_of(node), FULL_COLOUR_SHARE * flame->total);
    g_array_append_vals(
        flame->boxes,
        &(FlameBox){name, details, depth, left, width, fmax(-1, fmin(1, 3 * strength))}, 1);
    g_autoptr(CallNodeList) callees = list_new();
    list_extend(callees, node->callees);
    list_sort(callees, by_sum);
    EACH (const CallNode, callee, callees) {
        add_boxes(flame, callee, callee->function->name, depth + 1, left);
        left += sum_of(callee) / flame->total;
    }
}

void add_flame_graph(Report *report, const Explanation *explanation)
{
    Arena *arena = report->arena;
    const Profile *profile = explanation->profile;
    Flame flame = {arena, explanation, arena_array(arena, sizeof(FlameBox)),
                   profile->whole.cost[BEFORE] + profile->whole.cost[AFTER]};
    double left = 0;
    for (int activity = 0; activity < ACTIVITIES; activity++) {
        const CallNode *root = profile->tree->roots[activity];
        add_boxes(&flame, root,
                  activity == TREE_OF_RUNNING
                      ? "running"
                      : arena_printf(arena, "waiting: %s", activity_names[activity]),
                  0, left);
        left += sum_of(root) / flame.total;
    }
    const char *colours = arena_printf(
        arena,
        " in both variants together. Orange takes longer in %s than in %s, and blue less long; "
        "only the table tells that from noise",
        explanation->names[AFTER], explanation->names[BEFORE]);
    Plot *plot = arena_make(arena, Plot);
    *plot =
        (Plot){.kind = PLOT_FLAME,
               .caption = arena_printf(arena,
                                       "Callees hang below their callers, as wide as their time%s. "
                                       "Point at a box for its figures.",
                                       explanation->alone ? "" : colours),
               .boxes = flame.boxes};
    report_add(report, BLOCK_PLOT, "%s", "")->plot = plot;
}
