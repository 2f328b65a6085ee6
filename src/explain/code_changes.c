#include "explain/steps.h"

#include <math.h>
#include <stdlib.h>

#define WORKING_SHARE 0.95
enum { CACHE_LINE = 64, PAGE = 4096 };

int facts_alignment(const Facts *facts)
{
    return facts->home ? (int)(facts->home->address % CACHE_LINE) : -1;
}

static void add_sections(Explanation *explanation, int side, const Image *image)
{
    EACH (const ImageSection, section, image->sections) {
        SectionChange *change = FIND(explanation->sections, name, section->name);
        if (!change) {
            change = arena_make(explanation->arena, SectionChange);
            change->name = section->name;
            list_add(explanation->sections, change);
        }
        change->bytes[side] += section->size;
    }
}

typedef struct {
    uint64_t address;
    double cost;
} Line;
DEFINE_LIST(LineList, Line)

static int by_cost(const void *a, const void *b)
{
    const Line *left = *(Line *const *)a, *right = *(Line *const *)b;
    return (left->cost < right->cost) - (left->cost > right->cost);
}

static WorkingSet measure_working_set(const Program *program)
{
    enum { MODULE_SHIFT = 40 };
    g_autoptr(GHashTable) by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(LineList) lines = list_new_owning(g_free);
    double total = 0;
    EACH (const Module, module, program->modules) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, module->costs);
        for (void *address, *cost; g_hash_table_iter_next(&iterator, &address, &cost);) {
            Line start = {GPOINTER_TO_SIZE(address) / CACHE_LINE * CACHE_LINE +
                              ((uint64_t)module_index << MODULE_SHIFT),
                          0};
            Line *line = g_hash_table_lookup(by_address, &start);
            if (!line) {
                list_add(lines, line = g_memdup2(&start, sizeof start));
                g_hash_table_add(by_address, line);
            }
            line->cost += *(double *)cost;
            total += *(double *)cost;
        }
    }
    list_sort(lines, by_cost);
    g_autoptr(GHashTable) pages = g_hash_table_new(NULL, NULL);
    guint count = 0;
    for (double covered = 0; count < lines->len && covered < WORKING_SHARE * total; count++) {
        const Line *line = AT(lines, count);
        covered += line->cost;
        g_hash_table_add(pages, GSIZE_TO_POINTER(line->address / PAGE));
    }
    return (WorkingSet){(uint64_t)count * CACHE_LINE, g_hash_table_size(pages)};
}

/* How one function reaches another in each build. */
typedef struct {
    InliningChange pair;
    int called[SIDES], inlined[SIDES];
} Edge;
DEFINE_LIST(EdgeList, Edge)

typedef struct {
    GHashTable *changes; /* the FunctionChange for a Function of either build */
    GHashTable *by_pair;
    EdgeList *edges;
} Graph;

static guint hash_edge(const void *edge)
{
    const InliningChange *pair = edge;
    return 31 * g_direct_hash(pair->caller) + g_direct_hash(pair->callee);
}

static gboolean edges_equal(const void *a, const void *b)
{
    const InliningChange *left = a, *right = b;
    return left->caller == right->caller && left->callee == right->callee;
}

static Edge *edge_between(const Graph *graph, const Function *caller, const Function *callee)
{
    Edge wanted = {.pair = {g_hash_table_lookup(graph->changes, caller),
                            g_hash_table_lookup(graph->changes, callee), false}};
    Edge *edge = g_hash_table_lookup(graph->by_pair, &wanted);
    if (!edge) {
        list_add(graph->edges, edge = g_memdup2(&wanted, sizeof wanted));
        g_hash_table_add(graph->by_pair, edge);
    }
    return edge;
}

static void add_edges(const Graph *graph, int side, const Module *module)
{
    EACH (const Scope, scope, module->image->scopes)
        if (scope->caller)
            edge_between(graph, scope->caller->function, scope->function)->inlined[side]++;
    for (guint i = 0; i < module->calls->len; i++) {
        const Scope *scope = image_scope_at(module->image, CALL(module, i)->address);
        if (scope)
            edge_between(graph, scope->function, CALL(module, i)->callee)->called[side]++;
    }
}

static double heat_of(const InliningChange *change)
{
    return fmin(change->caller->shift.cost[BEFORE] + change->caller->shift.cost[AFTER],
                change->callee->shift.cost[BEFORE] + change->callee->shift.cost[AFTER]);
}

static int by_heat(const void *a, const void *b)
{
    double left = heat_of(*(InliningChange *const *)a),
           right = heat_of(*(InliningChange *const *)b);
    return (left < right) - (left > right);
}

/* A change needs a real call in one build, so that code which a patch adds is not taken for one. */
static void compare_inlining(Explanation *explanation)
{
    g_autoptr(GHashTable) changes = g_hash_table_new(NULL, NULL),
                          by_pair = g_hash_table_new(hash_edge, edges_equal);
    g_autoptr(EdgeList) edges = list_new_owning(g_free);
    Graph graph = {changes, by_pair, edges};
    for (int side = 0; side < SIDES; side++) {
        EACH (FunctionChange, change, explanation->functions)
            table_put(changes, change->sides[side]->function, change);
        EACH (const Module, module, explanation->programs[side]->modules)
            if (module->own)
                add_edges(&graph, side, module);
    }
    EACH (Edge, edge, edges) {
        int inlining = edge->inlined[AFTER] ? AFTER : BEFORE, other = AFTER - inlining;
        if (!edge->pair.caller || !edge->pair.callee || !edge->inlined[inlining] ||
            edge->inlined[other] || !edge->called[other])
            continue;
        edge->pair.now_inlined = inlining == AFTER;
        list_add(explanation->inlining,
                 arena_keep(explanation->arena, g_memdup2(&edge->pair, sizeof edge->pair), g_free));
    }
    list_sort(explanation->inlining, by_heat);
}

void compare_code(Explanation *explanation)
{
    for (int side = 0; side < SIDES; side++) {
        EACH (const Module, module, explanation->programs[side]->modules)
            if (module->own)
                add_sections(explanation, side, module->image);
        explanation->working_set[side] = measure_working_set(explanation->programs[side]);
    }
    compare_inlining(explanation);
}
