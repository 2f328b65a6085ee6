/* What the shim is to do for one recipe. Builds and exports both take it from here. */
#pragma once

#include "building/recipe.h"
#include "helper/protocol.h"

typedef struct {
    RuleKind kind;
    const char *name; /* of the program that the shim stands in for; or NULL */
    const char *value;
} ShimRule;
DEFINE_LIST(ShimRuleList, ShimRule)

/* `stage` is NULL while the project is configured, when only the variant's plain flags apply.
 * `arena` owns the result. */
ShimRuleList *shim_rules(Arena *arena, const Recipe *recipe, const StageFlags *stage);

typedef struct {
    const char *name, *value;
    bool forced; /* else it yields to the user's own */
} BuildVariable;
/* What every step of a build gets. It ends with a NULL name. */
extern const BuildVariable build_variables[];

/* Whether the variant's keys or flags ask for LTO. */
bool recipe_wants_lto(const Recipe *recipe);
