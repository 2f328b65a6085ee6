/* Puts profile_runtime.c into an instrumented link. */
#pragma once

#include "helper/invocation.h"
#include "helper/rules.h"

/* Compiles it to suit this link, unless an earlier one has, and extends `command`. */
void runtime_link(const Rules *rules, const Invocation *call, List *command);
