/* Searches for the fastest build, and then measures the finalist as any study would. */
#pragma once

#include "analysis/analysis.h"
#include "tune/search.h"

typedef struct {
    const Menu *menu;
    const CandidateList *candidates;
    Search search;
    Analysis *analysis;    /* of the fresh rounds */
    const Variant *winner; /* the base, unless the finalist is confirmed */
    Ratio cost;            /* the finalist's over the base's, on the searched workloads */
    const Variant *usual;  /* plain LTO with PGO, where it was measured too; or NULL */
    Ratio cost_against_usual;
} Tuning;

/* The plan's budget covers building too. Its study gains the variants that are measured at the
 * end. `arena` owns the result. */
Tuning *tune(Arena *arena, const Plan *plan, Store *store, GError **error);
