/* The files of a folder at a commit, as `git checkout` would give them, with those of its
 * submodules. A submodule that was never fetched stays empty, as it is in the user's checkout. */
#pragma once

#include "base/base.h"

/* Fills the empty folder `target`, and needs the name "TARGET.checkout" meanwhile. Adds the paths
 * of the submodules that stay empty to `empty`. */
bool git_check_out(const char *folder, const char *ref, const char *target, Strings *empty,
                   GError **error);
/* Makes a repository at `target` with nothing but those files, for each of `commits`. Adds to
 * `trees` the tree that stands for each commit, and for each one of a submodule. */
bool git_pack_trees(const char *folder, const Strings *commits, const char *target,
                    GHashTable *trees, GError **error);
/* It leaves out files that need a filter, such as Git LFS, since it has only their stand-ins. */
bool git_check_out_packed(const char *repository, GHashTable *trees, const char *commit,
                          const char *target, Strings *empty, GError **error);
