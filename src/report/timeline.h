#pragma once

#include "report/report.h"

/* Each of `runs` has a session with a timeline, or has failed. `arena` owns the result. */
Report *report_timelines(Arena *arena, const HostRunList *runs);
