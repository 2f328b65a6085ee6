/* Writes files of a commit as `git checkout` would, but somewhere else than in the user's checkout.
 */
#pragma once

#include "base/base.h"

typedef struct {
    const char *folder;   /* any of the repository */
    const char *treeish;  /* a commit, or the tree at its top */
    const char *scratch;  /* a name that is free for a folder meanwhile */
    bool without_filters; /* files that would need one are left out */
} Checkout;

/* Puts the file or folder at `path`, counted from the repository's top, in the place of `target`,
 * which is missing or an empty folder. */
bool checkout_path(const Checkout *checkout, const char *path, const char *target, GError **error);
