/* Checks, builds and tries the variants in an order that makes a mistake cost one build at most. */
#pragma once

#include "experiment/plan.h"
#include "experiment/warmup.h"

typedef struct {
    const Plan *plan;
    Warmup warmup;
    const BuildList *builds;
    const ActiveVariantList *variants;
    const ActiveCellList *cells;
} Qualifying;

/* Leaves each variant warmed up in every cell, or out; and each cell with what it is judged by. */
bool variants_qualify(const Qualifying *qualifying, GError **error);
