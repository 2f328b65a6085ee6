/* Adds up the stacks of a series of recorded rounds. */
#pragma once

#include "explain/profile.h"
#include "explain/program.h"
#include "explain/recorder.h"

/* `programs` has one for each of the selection's variants. They get the costs if `to_functions`. */
bool profile_add_stacks(Profile *profile, Program *const *programs, const Recorder *recorder,
                        const Series *series, bool to_functions, GError **error);
