/* Remembers that a recipe has been built, and tells whether that build still holds. */
#pragma once

#include "building/recipe.h"

typedef struct {
    ProfileCounts pgo, bolt;
    Inputs *seen;  /* the files that building and training used */
    Strings *used; /* the paths of those, without the system's and the check's; NULL if unknown */
    Strings *trained; /* its files that training for PGO ran, from its folder; NULL if unknown */
    char *lost;       /* a clause on what is missing from its profile; or NULL */
} Finished;

void finished_clear(Finished *finished);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finished, finished_clear)

/* One that has `lost` something is never got again. */
bool cache_put(const Recipe *recipe, const Finished *finished, GError **error);
/* Sets aside a build of another source that is in the recipe's folder, and brings back the recipe's
 * own if that was set aside. */
void cache_bring_back(const Recipe *recipe);
bool cache_has_aside(const Recipe *recipe);
/* False if it must be built. Then `stale`, which may be NULL, gets the reason if it once was. */
bool cache_get(const Recipe *recipe, Finished *finished, char **stale);
/* The `used` of a finished build. */
Strings *cache_used_paths(const Recipe *recipe);
/* Notes the recipe as its variant's latest, and tells how it differs from the one before; or NULL.
 */
char *cache_note_recipe(const Recipe *recipe);
