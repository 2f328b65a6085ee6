/* `buildoff report --list`. */
#pragma once

#include "report/report.h"
#include "store/read.h"

/* `arena` owns the result. */
Report *report_stored_runs(Arena *arena, ResultsFile *file, const char *path);
