/* A build's profile, from before training until the compiler has applied it. */
#pragma once

#include "building/profile_saves.h"

/* Throws away what the build's own tools have counted, and lets any user write. Fails if
 * nothing was compiled. */
bool profile_empty(const Recipe *recipe, GError **error);
/* Fails unless training left counts. */
bool profile_read(const Recipe *recipe, ProfileCounts *counts, GError **error);
/* Whether the compiler applied as many of the counts as it did for `other`. */
bool profile_applies_as_in(const Recipe *recipe, const Recipe *other);
/* After the build with the profile: finds the counts that no compile used. */
bool profile_find_unused(const Recipe *recipe, ProfileLoss *loss, GError **error);
