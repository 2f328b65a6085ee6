/* Advice as a patch that is known to build and to pass the workloads, and was not found slower. */
#pragma once

#include "advise/suggestions.h"
#include "experiment/experiment.h"
#include "explain/program.h"

/* Says of each suggestion that it leaves out why. Where nothing is left, it adds a note and makes
 * no patch. `experiment` must run nothing afterwards. */
bool advice_make_patch(Advice *advice, const Experiment *experiment, const Program *program,
                       const char *path, GError **error);
