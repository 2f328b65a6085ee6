/* Shows that a preloaded allocator can be called. Being loaded is not enough: a program with a
 * malloc of its own never asks the loader for one. */
#pragma once

#include "building/proof.h"

/* Fails if one of `libraries` is an allocator, and the loader binds no allocation of the programs
 * in `trace` to it. `own` has the build's files. Where it may still get few calls or none, `doubts`
 * gets a sentence. */
bool allocator_check(const OwnFileList *own, const Trace *trace, const Strings *libraries,
                     Strings *doubts, GError **error);
