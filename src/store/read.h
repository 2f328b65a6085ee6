/* Reading a results file, which is only data: nothing in it is ever run. */
#pragma once

#include "model/results.h"

/* A damaged line is skipped with a warning, and costs only what it held. */
bool results_read(Results *results, const char *path, GError **error);
