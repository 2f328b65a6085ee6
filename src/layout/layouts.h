/* Swaps a build's programs and libraries, in place, for relinks of them with other code layouts. */
#pragma once

#include "building/proof.h"

typedef struct Layouts Layouts;

/* Fails, with the reason, unless all of `files` can be relinked and their code moves; and, if
 * they are to be made `with_maps`, unless that can be done. */
Layouts *layouts_new(const Recipe *recipe, const OwnFileList *files, bool with_maps,
                     GError **error);
/* Puts the originals back. */
void layouts_free(Layouts *layouts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layouts, layouts_free)
DEFINE_LIST(LayoutsList, Layouts)

/* Relinks the builds side by side. The same `seed` and `number` always give the same layouts.
 * Number 0 puts the originals back. */
bool layouts_apply(const LayoutsList *all, uint32_t seed, int number, bool with_maps,
                   GError **error);
/* Where the code that is now at `address` of the file `path` lay as it was built; 0 for the
 * linker's own. The layout must have been made `with_maps`. */
uint64_t layouts_original_address(Layouts *layouts, const char *path, uint64_t address);
/* How long one layout takes to make. */
double layouts_seconds(const Layouts *layouts);
