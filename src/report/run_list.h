/* `buildoff report --list`. */
#pragma once

#include "report/report.h"

/* `arena` owns the result. */
Report *report_stored_runs(Arena *arena, const char *path, GError **error);
