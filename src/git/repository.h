/* Questions to git. `folder` is any folder of a repository, or one with no working tree. Nothing in
 * git/ writes to the user's repository, not even to refresh its index. */
#pragma once

#include "process/command.h"

/* The arguments end with NULL. */
Command *git_command(const char *folder, ...) G_GNUC_NULL_TERMINATED;
/* The NUL-ended records that `command` prints, as under -z. Frees `command`. */
Strings *git_records(Command *command, GError **error);
/* Whether it is the top of one, whoever owns that. */
bool git_is_checkout(const char *folder);
bool git_ignores(const char *path);
/* Fails, with git's own words and remedy, if `folder` lies in a checkout that git will not read, as
 * when that is another user's. Outside any checkout, it only clears `in_checkout`. */
bool git_accepts(const char *folder, bool *in_checkout, GError **error);
/* The full hash of the commit that `ref` names. As for `git checkout`, that may be a branch that
 * only one remote has. */
char *git_resolve(const char *folder, const char *ref, GError **error);
/* The hash of `folder` itself at `ref`; or NULL. */
char *git_tree_at(const char *folder, const char *ref);
/* `path` counts from the repository's top. */
bool git_has_path(const char *folder, const char *commit, const char *path);
/* The absolute path that `git rev-parse` gives for an `option` such as --git-dir; or NULL. */
char *git_path(const char *folder, const char *option);
/* The set of the files below `folder` that git tracks now, in submodules too. Empty outside git. */
GHashTable *git_tracked(const char *folder);
/* Adds those below `folder` that are not checked out now. */
void git_add_empty_submodules(const char *folder, Strings *empty);
bool git_is_shallow(const char *folder);
/* Whether a file below it differs from HEAD, or a source file is new. `ignored` holds absolute
 * paths. True where git cannot tell. */
bool git_has_edits(const char *folder, const Strings *ignored);

#define SHALLOW_ADVICE "this is a shallow clone, and 'git fetch --unshallow' gets the rest"
