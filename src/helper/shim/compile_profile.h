/* Ties each compile to its own part of the profile, and hears whether that was applied. */
#pragma once

#include "helper/shim/invocation.h"
#include "helper/shim/rules.h"

typedef struct {
    const char *name; /* of its subfolder; NULL if there is no profile */
    int evidence[2];  /* a pipe, or -1 */
} CompileProfile;

/* Adds the RULE_SOURCE_FLAGs to `command`. `call` has the options that the project gave, and the
 * paths that `command` has. */
CompileProfile compile_profile_begin(const Rules *rules, const Invocation *call, List *command);
/* Call it once the compiler runs. It returns when that has ended. */
void compile_profile_listen(const Rules *rules, const CompileProfile *profile);
