/* Puts the parts of a report in their order. */
#pragma once

#include "report/report.h"

/* The analysis owns the result. */
Report *report_compose(Analysis *analysis);
