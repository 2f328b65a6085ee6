/* Builds two variants if need be, profiles them, and compares them. The baseline is profiled alone.
 */
#pragma once

#include "explain/explanation.h"
#include "explain/inquiry.h"

/* `arena` owns the result. `variant_failed` tells a build that failed from other errors. */
Explanation *explain(Arena *arena, const Inquiry *inquiry, bool *variant_failed, GError **error);
