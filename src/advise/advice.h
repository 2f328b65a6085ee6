/* Counts a variant under callgrind, and makes suggestions of that. */
#pragma once

#include "advise/suggestions.h"
#include "explain/inquiry.h"

/* `patch_path` is where the caller will save a patch; NULL to make none. `arena` owns the result.
 */
Advice *advise(Arena *arena, const Inquiry *inquiry, const char *patch_path, bool *variant_failed,
               GError **error);
