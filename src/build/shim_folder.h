/* Sets up the compiler shim for one recipe. */
#pragma once

#include "build/recipe.h"

/* Writes the shim's folder and rules, and points `environment` at them. `stage` is NULL while the
 * project is configured, when only the variant's plain flags apply. */
bool shim_install(const Recipe *recipe, const StageFlags *stage, GHashTable *environment,
                  GError **error);
