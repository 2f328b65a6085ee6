/* A first study for a project, from the look of its build files. */
#pragma once

#include "base/base.h"

/* `run` may be NULL, which leaves the workload to fill in. Sets `system` to the build system. */
char *starter_study(const char *folder, const char *run, const char **system, GError **error);
