/* What the shim logged during a build. */
#pragma once

#include "building/recipe.h"

/* The texts of one kind, each once. */
Strings *build_events(const Recipe *recipe, LogEvent event);
/* The last -O of the first compile that has one; or NULL. */
char *build_level(const Recipe *recipe);
