/* Advice as a patch that only adds attributes, and is known to build and to pass the workloads. */
#pragma once

#include "experiment/experiment.h"
#include "explain/suggestions.h"

/* Leaves out what does not build. Where nothing is left, it adds a note and makes no patch. */
bool advice_make_patch(Advice *advice, Experiment *experiment, const char *path, GError **error);
