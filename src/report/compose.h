/* The parts of a report, and their order. */
#pragma once

#include "report/report.h"

/* The analysis owns the result. */
Report *report_compose(const Analysis *analysis);

void compose_answer(Report *report);
void compose_results(Report *report);
void compose_method(Report *report);
