/* Explanations and advice, laid out. Their arenas own the results. */
#pragma once

#include "explain/advice.h"
#include "report/report.h"

Report *report_explanation(const Explanation *explanation);
/* `patch_path` may be NULL. */
Report *report_advice(const Advice *advice, const char *patch_path);

/* "lapi.c:12", or "". */
const char *report_place(Report *report, const char *file, int line, bool whole_path);
