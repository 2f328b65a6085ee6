/* Finds `vars` that would not reach the workloads as the study's author means them to. */
#pragma once

#include "study/fields.h"

/* Refuses a name that is also a parameter. Refuses a variable that some variant leaves out, if a
 * command expands it with no default, or if it would be inherited from buildoff's environment.
 * The lists hold the Entry of each of the study's variants and workloads. */
bool check_vars(const Study *study, const EntryList *variants, const EntryList *workloads,
                GError **error);
