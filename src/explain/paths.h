/* Divides a profile into call paths that add up to the whole, and compares the two builds in each.
 */
#pragma once

#include "explain/profile.h"

/* Fills in the rest of `profile`. Where the builds are `identical`, no change is clear. */
void paths_compare(Profile *profile, bool identical);
