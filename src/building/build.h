/* Carrying out a recipe. Each step is watched, and adds the files that it used to `seen`. */
#pragma once

#include "building/stage.h"
#include "helper/protocol.h"

/* Makes `plain_builds`, and points `baseline_link` at the present baseline. Finished builds may
 * hold those paths too. */
bool build_make_links(const Project *project, GError **error);
/* Builds a fresh copy of the source. Every stage uses the same path, since profiles depend on it.
 * The instrumented stage leaves an empty profile folder that any user can write to. */
bool build_stage(const Recipe *recipe, Stage stage, Inputs *seen, GError **error);
/* Builds with the profile of the finished `donor`, and fails if the compiler applies less of it. */
bool build_with_borrowed_profile(const Recipe *recipe, const Recipe *donor, Inputs *seen,
                                 GError **error);
/* Runs the study's `check`, if it has one. */
bool build_check(const Recipe *recipe, Inputs *seen, GError **error);
