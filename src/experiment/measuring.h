/* Puts variants that have warmed up through the rounds that a policy wants. */
#pragma once

#include "experiment/active.h"
#include "experiment/plan.h"
#include "experiment/task.h"

typedef struct {
    Arena *arena; /* lasts as long as the cells */
    const Plan *plan;
    const Project *project; /* or NULL */
    Store *store;
    Launcher *launcher;
    uint32_t seed;
    const ActiveCellList *cells;
} Measuring;

/* None of `variants` is out. Returns a series for each of the task's cells, in their order. */
SeriesList *measure(const Measuring *measuring, const Task *task, const ActiveVariantList *variants,
                    GError **error);
