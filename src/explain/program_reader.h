/* Makes Programs of the code that proofs hold. */
#pragma once

#include "explain/program.h"

/* Reads the files that each of `count` proofs holds, at the same time. Inlining is followed only
 * if it can be in all of them. */
bool programs_read(Arena *arena, const Proof *const *proofs, Program **programs, int count,
                   GError **error);
