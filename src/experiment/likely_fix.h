/* What to tell of a workload that fails on a build. */
#pragma once

#include "building/recipe.h"

/* Adds the command at fault to `error`, and the likely fix where one shows. */
void explain_failure(const Recipe *recipe, const Workload *workload, GError **error);
