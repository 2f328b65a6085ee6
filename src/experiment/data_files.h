/* Records the data that a variant's workloads took from its own copy of the source, or from its
 * build. analysis/differing_input.h compares two such records. */
#pragma once

#include "building/recipe.h"
#include "measure/first_run.h"
#include "model/results.h"

/* Adds to the `data_files` and `data_folders` of `result`. A file of the source counts whichever
 * command read it. One that the build made counts only if the client read it, or a copy of it:
 * what a server reads of its installation is part of the server. Programs never count. */
void data_files_add(const Recipe *recipe, const FirstRun *first, VariantResult *result);
