/* Applies BOLT to a finished build: finds what training runs, counts it, and rearranges it. */
#pragma once

#include "building/recipe.h"
#include "process/launcher.h"

/* Adds the files that training uses to `seen`. */
bool bolt_train(const Recipe *recipe, Launcher *launcher, Inputs *seen, ProfileCounts *counts,
                GError **error);
/* The functions that BOLT had to leave alone, with commas between; or "". */
char *bolt_skipped(const Recipe *recipe);
