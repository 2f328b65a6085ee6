/* Writes what a project needs to build one variant without buildoff. */
#pragma once

#include "experiment/experiment.h"

/* `measured` is Markdown on what was measured. */
bool export_write(const Experiment *experiment, const char *variant, const char *measured,
                  const char *folder, GError **error);
