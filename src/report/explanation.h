/* Explanations and advice, laid out. Their arenas own the results. */
#pragma once

#include "advise/suggestions.h"
#include "explain/explanation.h"
#include "report/report.h"

Report *report_explanation(const Explanation *explanation);
/* `patch_path` may be NULL. */
Report *report_advice(const Advice *advice, const char *patch_path);
