/* Builds a patch, checks it, and measures it against the variant and against LTO. */
#pragma once

#include "advise/suggestions.h"
#include "experiment/plan.h"

typedef struct {
    const char *fault;        /* why the patch must not be kept; or NULL */
    const Analysis *analysis; /* NULL if it could not be measured */
} PatchResult;

/* An experiment of its own, which is stored nowhere. The advice's arena owns the result. */
bool advice_try(const Advice *advice, const Plan *plan, const char *patch_path, PatchResult *result,
                GError **error);
