/* Sets up the compiler shim for one recipe. */
#pragma once

#include "building/compile_cache.h"

/* Writes the shim's folder and rules, and points `environment` at them. `stage` is NULL while the
 * project is configured, when only the variant's plain flags apply. `cache` may be NULL. */
bool shim_install(const Recipe *recipe, const StageFlags *stage, const CompileCache *cache,
                  GHashTable *environment, GError **error);
