/* The report of the fresh rounds, with the winner in front and the search behind. */
#pragma once

#include "report/report.h"
#include "tune/tune.h"

Report *report_tuning(const Tuning *tuning);
