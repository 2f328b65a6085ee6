/* Carries out the long start of a cell's servers, on the programs as they were built. */
#pragma once

#include "schedule/backend.h"
#include "schedule/long_runs.h"

/* For LONG_START. */
bool long_start_run(const Schedule *schedule, ScheduledCell *cell, LongPlan plan, GError **error);
/* For LONG_STARTS_IN_TURN. */
bool long_starts_run_in_turn(const Schedule *schedule, const ScheduledCell *cell, LongPlan plan,
                             GError **error);
