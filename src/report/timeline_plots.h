#pragma once

#include "report/report.h"

/* For each track, its levels as rows of text and as a plot. `host` goes before each heading. */
void plot_timeline(Report *report, const Timeline *timeline, const char *host);
