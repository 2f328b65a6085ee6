/* Sends a compile through ccache, where the rules ask for that and ccache can see all of its inputs
 * and outputs. It then knows the source's copy by an alias that all builds share. */
#pragma once

#include "helper/shim/invocation.h"
#include "helper/shim/rules.h"

/* Runs `command` that way, and sets its exit status. False if it must be run as it is. */
bool ccache_compile(const Rules *rules, const Invocation *call, const List *command, int *status);
