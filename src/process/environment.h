/* The variables that commands are given. Nothing shows which of them a command reads, so each is
 * either kept from a study's steps or is part of what they depend on. */
#pragma once

#include "base/base.h"

/* A copy of buildoff's own variables, without those that point git at a repository. */
GHashTable *environment_inherit(void);
GHashTable *environment_copy(GHashTable *environment);
/* Without what only describes the terminal, the shell or the make that started buildoff. */
GHashTable *environment_for_steps(void);
/* Whether the variable only tells how to reach a service of this login, such as the ssh agent.
 * Steps need those, and depend on the service and not on where it is. $PWD is one too, since each
 * command gets its own. */
bool variable_is_address(const char *name);
/* Adds one of buildoff's libraries after the user's own, since a sanitizer's must come first. It
 * also tells AddressSanitizer to allow this, for a program that links that runtime. */
void environment_preload_last(GHashTable *environment, const char *library);
