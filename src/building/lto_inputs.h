/* Swaps a link's intermediate code for what LTO made of it. */
#pragma once

#include "building/link.h"

/* `recorded` is the linker and its arguments. Adds them to `arguments`, with that change. */
bool lto_inputs_substitute(const Recipe *recipe, const Link *link, const Strings *recorded,
                           Strings *arguments, GError **error);
