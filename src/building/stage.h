/* The flags that buildoff adds to a variant's own, at each stage of its build. */
#pragma once

#include "building/recipe.h"

#define PROFILE_RUNTIME "helper/profile/profile_runtime.c"

typedef enum { STAGE_PLAIN, STAGE_INSTRUMENTED, STAGE_WITH_PROFILE } Stage;

/* `arena` owns the result. */
StageFlags *stage_flags(Arena *arena, const Recipe *recipe, Stage stage, GError **error);
