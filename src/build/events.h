/* What the shim logged during a build. */
#pragma once

#include "build/recipe.h"

/* The texts of one kind. */
Strings *build_events(const Recipe *recipe, LogEvent event);
