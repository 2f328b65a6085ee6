/* Puts profile_runtime.c into an instrumented link. */
#pragma once

#include "helper/shim/invocation.h"
#include "helper/shim/rules.h"

/* Compiles it to suit this link, unless an earlier one has, and extends `command`. */
void runtime_link(const Rules *rules, const Invocation *call, List *command);
