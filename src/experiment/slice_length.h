/* Short slices cancel more noise, but share the caches, which shrinks real differences. */
#pragma once

#include "experiment/active.h"

/* Lowers `slicing->seconds` to the shortest that hardly slows the programs. */
bool slice_length_choose(const CellVariantList *variants, Launcher *launcher, Slicing *slicing,
                         GError **error);
