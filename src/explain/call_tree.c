#include "explain/call_tree.h"

enum { LONGEST_CYCLE = 12 };

static CallNode *node_new(Arena *arena, const Function *function, const CallNode *caller)
{
    CallNode *node = arena_make(arena, CallNode);
    *node = (CallNode){.function = function, .caller = caller, .callees = arena_list(arena)};
    return node;
}

CallTree *call_tree_new(Arena *arena, int rounds)
{
    CallTree *tree = arena_make(arena, CallTree);
    *tree = (CallTree){.arena = arena, .rounds = rounds};
    for (int root = 0; root < TREES; root++)
        tree->roots[root] = node_new(arena, NULL, NULL);
    return tree;
}

static bool are_the_same(const Function *one, const Function *other)
{
    return one == other || g_str_equal(one->family, other->family);
}

/* Recursion would make a path of each depth, so a run of frames that repeats is kept once. */
static FunctionList *without_repeats(const FunctionList *frames)
{
    FunctionList *kept = list_new();
    EACH (const Function, function, frames) {
        list_add(kept, function);
        for (guint length = 1; length <= LONGEST_CYCLE && 2 * length <= kept->len; length++) {
            guint alike = 0;
            while (alike < length && are_the_same(AT(kept, kept->len - 1 - alike),
                                                  AT(kept, kept->len - 1 - alike - length)))
                alike++;
            if (alike == length)
                list_truncate(kept, kept->len - length);
        }
    }
    return kept;
}

static CallNode *callee_of(CallTree *tree, CallNode *caller, const Function *function)
{
    EACH (CallNode, callee, caller->callees) {
        if (!are_the_same(callee->function, function))
            continue;
        /* Only a function that is not wholly inlined has its full name. */
        if (strlen(function->name) > strlen(callee->function->name))
            callee->function = function;
        return callee;
    }
    CallNode *callee = node_new(tree->arena, function, caller);
    list_add(caller->callees, callee);
    return callee;
}

void call_tree_add(CallTree *tree, int root, const FunctionList *frames, int side, int round,
                   double cost)
{
    g_autoptr(FunctionList) path = without_repeats(frames);
    CallNode *node = tree->roots[root];
    node->cost[side] += cost / tree->rounds;
    EACH (const Function, function, path) {
        node = callee_of(tree, node, function);
        node->cost[side] += cost / tree->rounds;
    }
    node->own_cost[side] += cost / tree->rounds;
    if (!node->changes)
        node->changes =
            g_array_set_size(arena_array(tree->arena, sizeof(double)), (guint)tree->rounds);
    g_array_index(node->changes, double, round) += side == AFTER ? cost : -cost;
}

FunctionList *call_node_stack(const CallNode *node)
{
    FunctionList *stack = list_new();
    for (; node->function; node = node->caller)
        list_insert(stack, 0, node->function);
    return stack;
}
