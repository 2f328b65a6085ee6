/* Names what a step that failed did not find, because the copy of the source lacks it. */
#pragma once

#include "building/recipe.h"
#include "process/trace.h"

/* Lines to add to `problem`; or "". `trace` is of a step of the build; else NULL. */
char *left_out_hint(const Recipe *recipe, const Trace *trace, const char *problem);
