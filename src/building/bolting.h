/* Swaps a build's programs and libraries, in place, for what BOLT makes of them. */
#pragma once

#include "building/proof.h"

typedef struct Bolting Bolting;

/* `files` holds the OwnFiles that training will run. */
Bolting *bolting_new(const Recipe *recipe, const OwnFileList *files, GError **error);
void bolting_free(Bolting *bolting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bolting, bolting_free)

/* Whether some of the code can fork or end without running its exit handlers. */
bool bolting_needs_watcher(const Bolting *bolting);
bool bolting_instrument(Bolting *bolting, bool with_watcher, GError **error);
/* Call before a run, while it ends, and after it. The fullest state of each file is kept. */
void bolting_begin_run(Bolting *bolting);
void bolting_save_counts(Bolting *bolting);
bool bolting_has_counts(const Bolting *bolting);
/* Makes the results the links' own, so that they are proved as any other. */
bool bolting_finish(Bolting *bolting, ProfileCounts *counts, GError **error);

/* In the folder of a link that BOLT has worked on. */
#define LINK_BOLT_COUNTS "counts.fdata"
#define LINK_UNBOLTED "unbolted" /* what its command gives */

/* What a finished build recorded: an object with "watcher", and "files". Each of those has a "path"
 * in the build's folder, the name of its "link" folder, the "skipped" symbols, and the weight of
 * the counts that were "applied". */
json_t *bolting_record(const Recipe *recipe);
