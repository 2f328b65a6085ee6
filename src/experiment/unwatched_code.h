/* Finds the code that a workload runs, where ptrace could not show it. */
#pragma once

#include "building/proof.h"
#include "measure/first_run.h"

/* Does nothing if the watch was whole. Else runs the workload again, and adds to the watch what
 * that opened of this build and of the baseline. */
bool unwatched_code_find(const Proof *proof, const RunContext *context, const FirstRun *first,
                         Launcher *launcher, GError **error);
