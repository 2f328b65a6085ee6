/* Which files of a folder are source: not what git ignores, and not what an earlier build left. */
#pragma once

#include "model/study.h"

typedef struct {
    Strings *entries;  /* relative and sorted; a folder ends with a slash */
    Strings *products; /* object code that was left out */
} Listing;

/* `excluded` holds absolute paths. Git is asked only if `use_git`, and then must answer. */
bool listing_make(Listing *listing, const Study *study, const char *root, const Strings *excluded,
                  bool use_git, GError **error);
void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* Whether the study's `keep` names this path, or a folder above it. */
bool study_keeps(const Study *study, const char *relative);

/* Whether it looks like a report or a log of buildoff's. Saving one beside the source does not make
 * a new source. This is no licence to replace the file: base/seal.h decides that. */
bool is_own_output(const char *path);

bool holds_store(const char *folder);
