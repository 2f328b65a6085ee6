/* All that can be found wrong with a variant before it is built. */
#pragma once

#include "building/recipe.h"
#include "experiment/plan.h"

/* Fails on what is sure to fail later: a compiler that cannot do what is asked, or a user or CPU
 * that is not there. What is only likely to fail is added to `doubts`. The text of a command is not
 * looked at: its first run shows whether its programs and files exist. */
bool preflight(const Plan *plan, const Recipe *recipe, const RunSpec *spec, Strings *doubts,
               GError **error);
