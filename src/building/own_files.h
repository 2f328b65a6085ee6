/* Swaps a build's programs and libraries, in place, for other forms of them. */
#pragma once

#include "building/proof.h"

/* Sets the original aside, unless it is already. */
bool own_file_swap(const Recipe *recipe, const OwnFile *file, const char *replacement,
                   GError **error);
/* Swaps those that valgrind gives up on for copies without debug information. */
bool own_files_suit_valgrind(const Proof *proof, GError **error);
/* Puts back the originals, also those that a killed buildoff left aside. */
void own_files_restore(const Recipe *recipe);
/* Puts a copy of `replacement` at `path`, with the mode and the library search path that
 * installing gave `linked` to make `installed`. */
bool own_file_replace(const char *path, const char *linked, const char *installed,
                      const char *replacement, GError **error);
