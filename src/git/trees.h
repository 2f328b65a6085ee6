/* The files of a folder at a commit, with those of its submodules. A submodule that was never
 * fetched stays empty, as it is in the user's checkout. */
#pragma once

#include "base/base.h"

/* Fills the empty folder `target`. */
bool git_check_out(const char *folder, const char *ref, const char *target, GError **error);

/* Makes a repository at `target` with nothing but those files, for each of `commits`. Adds to
 * `trees` the tree that stands for each commit, and for each one of a submodule. */
bool git_pack_trees(const char *folder, const Strings *commits, const char *target,
                    GHashTable *trees, GError **error);
bool git_check_out_packed(const char *repository, GHashTable *trees, const char *commit,
                          const char *target, GError **error);
