/* Writes what a project needs to build one variant without buildoff. */
#pragma once

#include "experiment/experiment.h"

/* Fails unless `folder` is new, empty, or an earlier export. */
bool export_check_folder(const char *folder, GError **error);
/* `proof` is of the finished build, and `measured` is Markdown on what was measured. */
bool export_write(const Experiment *experiment, const char *variant, const char *measured,
                  const char *folder, GError **error);
