/* Gives a variant its first run in a cell, and proves what it ran. */
#pragma once

#include "experiment/active.h"

typedef struct {
    Arena *arena; /* owns the CellVariants */
    Store *store;
    Launcher *launcher;
    WarmupLength length; /* the watched run is one of its runs */
} Warmup;

/* These fail only if buildoff cannot go on. A variant that fails is taken out. */

/* Adds the variant to each cell, until it is out. */
bool warm_up(const Warmup *warmup, const ActiveCellList *cells, ActiveVariant *variant,
             GError **error);
/* Holds it to `same_output` and to meant_check, once the cells have their references. */
bool warmup_check(const Warmup *warmup, const ActiveCellList *cells, ActiveVariant *variant,
                  GError **error);
/* Where the study says nothing, holds it to what `model` prints, if that is always the same. */
bool warmup_compare_output(const Warmup *warmup, const ActiveCell *cell, ActiveVariant *variant,
                           const ActiveVariant *model, GError **error);

/* Fails if a later setup has changed a file that an earlier one made for its runs. */
bool check_setups_intact(const ActiveCellList *cells, GError **error);
