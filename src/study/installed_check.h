/* A study with no `build` measures installed programs. */
#pragma once

#include "study/document.h"

/* For such a study: fails on any key that only a build could obey, since it would silently do
 * nothing. `variants` have their inherited keys. */
bool check_no_build_keys(const Node *root, const EntryList *variants, GError **error);
