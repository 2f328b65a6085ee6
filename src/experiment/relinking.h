/* Readies builds for new code layouts, where that is possible and leaves them working. */
#pragma once

#include "experiment/active.h"

/* A build that cannot be relinked keeps its one layout, with a note. Each is tried only once.
 * `arena` owns the reasons. */
bool relinking_prepare(Arena *arena, Store *store, Launcher *launcher, const ActiveCellList *cells,
                       const ActiveVariantList *variants, bool with_maps, GError **error);
