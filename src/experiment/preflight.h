/* All that can be found wrong with a variant before it is built. */
#pragma once

#include "building/recipe.h"
#include "experiment/plan.h"

/* Fails on what is sure to fail later: a compiler that cannot do what is asked, or a user, program,
 * input or CPU that is not there. What is only likely to is added to `doubts`. */
bool preflight(const Plan *plan, const Recipe *recipe, const RunSpec *spec, Strings *doubts,
               GError **error);
