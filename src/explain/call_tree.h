/* The costs of two builds by call path. */
#pragma once

#include "binary/functions.h"
#include "explain/observing.h"
#include "profiler/stacks.h"

typedef struct CallNode CallNode;
DEFINE_LIST(CallNodeList, CallNode)

struct CallNode {
    const Function *function; /* of either build; NULL for a root */
    const CallNode *caller;
    CallNodeList *callees;
    double cost[SIDES], own_cost[SIDES]; /* with and without the callees', for a round */
    GArray *changes;                     /* in its own cost: a double for each round; or NULL */
};

/* IN_KERNEL has no tree, since running is one thing: its paths end in KERNEL_OBJECT. */
enum { TREE_OF_RUNNING = IN_USER_CODE, TREE_OF_IDLING = ACTIVITIES, TREES };

typedef struct CallTree {
    Arena *arena;
    CallNode *roots[TREES]; /* by Activity */
    int rounds;             /* that there will be */
} CallTree;

/* `arena` owns the result. */
CallTree *call_tree_new(Arena *arena, int rounds);
/* `frames` are outermost first. */
void call_tree_add(CallTree *tree, int root, const FunctionList *frames, int side, int round,
                   double cost);
/* Outermost first. */
FunctionList *call_node_stack(const CallNode *node);
