/* Swaps a build's programs and libraries, in place, for relinks of them with other code layouts. */
#pragma once

#include "build/proof.h"

typedef struct Layouts Layouts;

/* Fails, with the reason, unless all of `files` can be relinked and their code moves. */
Layouts *layouts_new(const Recipe *recipe, const OwnFileList *files, GError **error);
/* Puts the originals back. */
void layouts_free(Layouts *layouts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layouts, layouts_free)
DEFINE_LIST(LayoutsList, Layouts)

/* Relinks the builds side by side. The same `seed` and `number` always give the same layouts. */
bool layouts_apply(const LayoutsList *all, uint32_t seed, int number, GError **error);
/* How long one layout takes to make. */
double layouts_seconds(const Layouts *layouts);

/* Puts back the originals that a killed buildoff left aside. */
void layouts_restore(const Recipe *recipe);
/* Puts a copy of `replacement` at `path`, with the mode and the library search path that
 * installing gave `linked` to make `installed`. */
bool own_file_replace(const char *path, const char *linked, const char *installed,
                      const char *replacement, GError **error);
