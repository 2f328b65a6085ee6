/* Which programs and libraries get opened, by anyone. It needs no ptrace, and so sees static,
 * 32-bit and setuid programs anywhere; but it cannot tell running a file from reading it. */
#pragma once

#include "process/trace.h"

typedef struct Opened Opened;

/* Watches `paths` from now on. */
Opened *opened_new(const Strings *paths, GError **error);
void opened_free(Opened *opened);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opened, opened_free)

/* Adds those opened since the last call to the code of `trace`, which may be NULL. */
void opened_take(Opened *opened, Trace *trace);
