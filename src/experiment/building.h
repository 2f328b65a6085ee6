/* Gets a build, from the cache or by building and training. */
#pragma once

#include "experiment/active.h"

/* Gets its build, unless it has that or is out; `arena` owns the parts. A build that fails takes
 * the variant out. It takes the profile of `*donor`, which may be NULL, if none of that is lost; if
 * some is, `*donor` becomes NULL. */
bool variant_build(Arena *arena, Store *store, Launcher *launcher, ActiveVariant *variant,
                   const Recipe **donor, GError **error);
/* By those of `builds` that have just been built, how long the rest will take; NaN if none was. */
double builds_seconds_left(const BuildList *builds);
/* Fills in what is known of `variant` before or after its build. */
void build_describe(Store *store, const ActiveVariant *variant);
