/* Why one build differs from another. Arrays of two are for the baseline, then the variant. */
#pragma once

#include "analysis/analysis.h"
#include "base/units.h"
#include "explain/profiling.h"

typedef struct {
    const Function *function;
    Facts *sides[SIDES]; /* never NULL; empty where a build has none of it */
    double cost[SIDES];
    double low, high; /* the 95% interval of the change; NaN if there is none */
    bool clear;       /* the change stands out from the noise, and matters */
    bool same_instructions;
} FunctionChange;
DEFINE_LIST(FunctionChangeList, FunctionChange)

typedef struct {
    const char *name;
    uint64_t bytes[SIDES];
} SectionChange;
DEFINE_LIST(SectionChangeList, SectionChange)

typedef struct {
    const FunctionChange *caller, *callee;
    bool now_inlined;
} InliningChange;
DEFINE_LIST(InliningChangeList, const InliningChange)

typedef struct {
    uint64_t bytes, pages; /* of the cache lines that hold most of the cost */
} WorkingSet;

typedef enum { PLACED_HOT, PLACED_COLD, PLACED_UNKNOWN } Placement;
extern const char *const placement_names[];

typedef struct {
    int side;
    const char *callee, *caller, *file, *source;
    int line;
    Placement placement;
    bool inlined, after_last_return;
} CallSite;
DEFINE_LIST(CallSiteList, const CallSite)

typedef struct {
    char mark; /* ' ', '-' or '+' */
    const char *text;
    double share[SIDES]; /* of the baseline's whole cost */
} DiffLine;

typedef enum { USAGE_USER, USAGE_SYSTEM, USAGE_SWITCHES, USAGE_QUEUE, USAGE_KINDS } UsageKind;
extern const MetricInfo usage_info[USAGE_KINDS];

/* What an operation costs on one side of a crossover. NaN where it could not be seen. */
typedef struct {
    const Comparison *verdict;
    double values[USAGE_KINDS][SIDES];
    Ratio ratios[USAGE_KINDS];
    bool clear[USAGE_KINDS];
} LoadPoint;
DEFINE_LIST(LoadPointList, const LoadPoint)

typedef struct {
    Arena *arena;
    const char *names[SIDES];
    const VariantResult *results[SIDES];
    const Cell *cell;
    Program *programs[SIDES];
    const Comparison *verdict; /* stored for these very builds; or NULL */
    bool identical;            /* by variants_are_the_same */
    bool exact;                /* costs are instructions from callgrind, and not seconds */
    Profiling profiling;
    double total[SIDES];
    Ratio total_ratio;
    double code_seconds;           /* that reading and comparing the code took */
    FunctionChangeList *functions; /* largest change in cost first */
    SectionChangeList *sections;
    InliningChangeList *inlining;
    WorkingSet working_set[SIDES];
    CallSiteList *call_sites; /* NULL unless they were asked for */
    const char *diff_name;
    GArray *diff; /* NULL unless it was asked for */
    LoadPointList *load_points;
    Strings *summary;
    NoteList *notes; /* sentences, and Notes */
} Explanation;

static inline double change_in_cost(const FunctionChange *change)
{
    return change->cost[AFTER] - change->cost[BEFORE];
}

/* A cost or a change in it, in the unit that suits the total. */
Label explanation_cost(const Explanation *explanation, double cost, bool with_sign);
/* "run" or "operation" */
const char *explanation_work(const Explanation *explanation);
/* The offset of a function's code in its 64-byte cache line, or -1. */
int facts_alignment(const Facts *facts);
