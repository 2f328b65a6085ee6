/* Searches for the fastest build, and then measures the finalist as any study would. */
#pragma once

#include "analysis/analysis.h"
#include "tune/contenders.h"
#include "tune/search.h"

typedef struct {
    const Menu *menu;
    const CandidateList *candidates;
    Search search;
    bool saw_kill;      /* a process was killed, so some candidate was not judged fairly */
    Analysis *analysis; /* of the fresh rounds */
    ContenderList
        *contenders;         /* what those measured beside the base, the search's finalist first */
    const Contender *winner; /* NULL if the base stays */
    const Contender *pick;   /* the winner, or else the finalist; NULL if that is the base */
    const Contender *unsafe; /* a confirmed one that is faster than the winner; or NULL */
    const Variant *usual; /* plain LTO with PGO, where it was measured too, and is not the pick */
    Ratio cost_against_usual; /* the pick's */
} Tuning;

/* The plan's budget covers building too. Its study gains the variants that are measured at the
 * end. `arena` owns the result. */
Tuning *tune(Arena *arena, const Plan *plan, Store *store, GError **error);
