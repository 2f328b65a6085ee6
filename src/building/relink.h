/* Repeating a recorded link, without repeating LTO. */
#pragma once

#include "binary/link_map.h"
#include "building/link.h"
#include "building/proof.h"

typedef struct {
    const Link *link;
    Strings *arguments;        /* the linker and its inputs, with no output */
    LinkMap *map;              /* of the plain repeat */
    bool pads;                 /* its linker takes no layout script */
    const struct Rebolt *bolt; /* what has to follow each layout; or NULL */
} Relink;
DEFINE_LIST(RelinkList, Relink)

/* Fails unless the repeat gives the code of the original. `arena` owns the result. */
Relink *relink_prepare(Arena *arena, const Recipe *recipe, const Link *link, GError **error);
/* `arguments` takes the place of its own. That and `map` may be NULL. */
bool relink_run(const Relink *relink, const Strings *arguments, const char *output, const char *map,
                GError **error);
/* Makes it keep its symbols, whatever the build stripped; and adds `option`, unless that is NULL.
 */
void relink_keep_symbols(Relink *relink, const char *option);
/* Does that for `link`, and repeats it. */
bool relink_unstripped(const Recipe *recipe, const Link *link, const char *option,
                       const char *output, GError **error);
