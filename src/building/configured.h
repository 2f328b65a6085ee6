/* Keeps what `configure` made, to put it back while all that it used stays the same. */
#pragma once

#include "building/recipe.h"

/* For a fresh copy of the source. If it can be put back, sets `restored`, and adds the files
 * outside the build that `configure` used to `seen`. */
bool configured_restore(const Recipe *recipe, Inputs *seen, bool *restored, GError **error);
/* The state of the recipe's folder, to be taken just before `configure`. */
GHashTable *configured_look(const Recipe *recipe);
/* `trace` is of `configure` alone. Keeps nothing unless that shows all that it used, and no change
 * outside the build. */
void configured_keep(const Recipe *recipe, GHashTable *before, const Trace *trace);
void configured_forget(const Recipe *recipe);
