/* The sections of an explanation's report, and what they share. For this folder only. */
#pragma once

#include "explain/explanation.h"
#include "report/report.h"

#define NOTABLE_SHARE 0.002

/* "lapi.c:12", or "". */
const char *report_place(Report *report, const char *file, int line, bool whole_path);
/* With a column for each side and one for the change; or only one, for a variant alone. */
Block *start_pair_table(Report *report, const Explanation *explanation, const char *corner);
/* With its file, where that tells it from another. */
const char *function_label(Report *report, const Explanation *explanation,
                           const FunctionChange *change);

void add_code_changes(Report *report, const Explanation *explanation);
void add_call_sites(Report *report, const Explanation *explanation);
void add_diff(Report *report, const Explanation *explanation);
void add_flame_graph(Report *report, const Explanation *explanation);
