/* Short slices cancel more noise, but share the caches, which shrinks real differences. */
#pragma once

#include "experiment/active.h"

/* Lowers `*slice` to the shortest that hardly slows the programs. */
bool slice_length_choose(const CellVariantList *variants, Launcher *launcher, double *slice,
                         GError **error);
