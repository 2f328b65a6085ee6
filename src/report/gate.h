#pragma once

#include "analysis/gate.h"
#include "report/report.h"

/* Puts the outcome and the worst offenders before all else. */
void report_open_with_gate(Report *report, const Gate *gate);
