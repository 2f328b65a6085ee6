/* Where a first study's build leaves the program that the user names, and what CMake needs to make
 * it. */
#pragma once

#include "base/arena.h"

/* In both, `folder` holds the top build file, and `to_top` is the path to that folder from the
 * project's root: "" or something that ends in a slash. They return `command` with the true place
 * of its program, where the build files show it. */
const char *locate_in_out(Arena *arena, const char *folder, const char *to_top,
                          const char *command);
const char *locate_in_tree(Arena *arena, const char *folder, const char *to_top, bool installs,
                           const char *command);

/* Arguments for make, each after a space, if only `make check` would build the program; or NULL. */
const char *automake_extra_goal(Arena *arena, const char *folder, const char *command);

typedef struct {
    const char *preamble; /* lines to run before cmake; or "" */
    const char *options;  /* each after a space */
    const char *target;   /* the suite's; or NULL */
} CmakeNeeds;

/* Turns off what needs a submodule that is not there, and turns on the `suite`, which may be NULL.
 */
CmakeNeeds cmake_needs(Arena *arena, const char *folder, const char *suite, Strings *remarks);
