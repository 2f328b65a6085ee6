/* One link that went through the shim, from what it recorded. */
#pragma once

#include "binary/code.h"
#include "binary/link_map.h"
#include "building/recipe.h"

typedef struct {
    const char *folder; /* holds the LINK_* files */
    const char *name;   /* where its result was written */
    const char *ran_in;
    bool partial; /* its result is an object */
    Code *code;   /* NULL until it is needed */
    bool lto;
} Link;
DEFINE_LIST(LinkList, Link)

/* Those that succeeded. `arena` owns the result. */
LinkList *links_read(Arena *arena, const Recipe *recipe);

LinkMap *link_map_of(const Link *link);
/* The objects and archives on its command line: from the resolved path of each, to its word in
 * LINK_COMMAND, where it is as it was then. Empty if the linker did not pass through the shim. */
GHashTable *link_inputs(const Link *link);
/* Whether link-time optimisation made it. `inputs` is from link_inputs. */
bool link_made_by_lto(const Link *link, GHashTable *inputs, const MapInput *input);
/* The members of each file in `map` that gave the result anything: from resolved paths to sets of
 * names as objects_visit gives them. A plain object's name is "". */
GHashTable *link_taken(const Link *link, const LinkMap *map);
/* Whether `taken` has that object. */
bool link_took(GHashTable *taken, const char *path, const char *member);
