/* Why one build differs from another. Arrays of two are for the baseline, then the variant. */
#pragma once

#include "analysis/analysis.h"
#include "base/units.h"
#include "explain/profile.h"
#include "explain/program.h"
#include "explain/subject.h"

typedef struct {
    const Function *function;
    Facts *sides[SIDES]; /* never NULL; empty where a build has none of it */
    Shift shift;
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

/* What an operation costs on one side of a crossover. NaN where it could not be seen. */
typedef struct {
    const Measured *measured;
    const Profile *profile; /* NULL without perf */
    double values[USAGE_KINDS][SIDES];
    Ratio ratios[USAGE_KINDS];
    bool clear[USAGE_KINDS];
} LoadPoint;
DEFINE_LIST(LoadPointList, const LoadPoint)

typedef struct {
    Arena *arena;
    const char *names[SIDES];
    const VariantResult *results[SIDES];
    const Session *session;
    Program *programs[SIDES];
    const Measured *measured; /* of these very builds; or NULL */
    bool alone;               /* one variant stands on both sides */
    bool identical;           /* by variants_are_the_same */
    Profile *profile;
    double ceiling;   /* the share of the baseline's time that compiler flags could save; or NaN */
    double accounted; /* the share of the measured change that the clear paths have; or NaN */
    double total[SIDES]; /* of the functions, and so without waiting */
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

/* The offset of a function's code in its 64-byte cache line, or -1. */
int facts_alignment(const Facts *facts);
