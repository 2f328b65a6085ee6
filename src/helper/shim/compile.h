/* One call of a compiler, with the variant's flags added. */
#pragma once

#include "helper/shim/rules.h"

/* Returns the exit status. With a `refusal`, only probes go through. */
int compile(const Rules *rules, List *command, const char *refusal);
