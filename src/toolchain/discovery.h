/* Finds a compiler, and which family it is of. */
#pragma once

#include "toolchain/toolchain.h"

/* `cc` and `cxx` are names or paths relative to `folder`; `cxx` may be NULL to follow `cc`. */
Toolchain *toolchain_find(const char *cc, const char *cxx, const char *folder, GError **error);
