/* Gets a build, from the cache or by building and training. */
#pragma once

#include "experiment/active.h"

/* Sets all from `finished` to `proof`, which `arena` then owns. It takes the profile of `*donor`,
 * which may be NULL, if none of that is lost; if some is, `*donor` becomes NULL. An error is the
 * build's own, or an interruption. */
bool build_obtain(Arena *arena, Build *build, const Recipe **donor, Launcher *launcher,
                  GError **error);
/* By those of `builds` that have just been built, how long the rest will take; NaN if none was. */
double builds_seconds_left(const BuildList *builds);
/* Fills in what is known of `variant` before or after its build. */
void build_describe(Store *store, const ActiveVariant *variant);
