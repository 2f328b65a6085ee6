/* Keeps a cell's servers under load for longer than the rounds that count do. A long start is on
 * the programs as they were built. */
#pragma once

#include "schedule/backend.h"
#include "schedule/long_runs.h"

/* For LONG_START. */
bool long_start_run(const Schedule *schedule, ScheduledCell *cell, LongPlan plan, GError **error);
/* Extends the short start that the cell is in, if that is due. It ends early if a run fails, since
 * that stops its server. */
bool extend_start_if_due(const Schedule *schedule, const CellStateList *states, ScheduledCell *cell,
                         int layout, GError **error);
/* For LONG_STARTS_IN_TURN. */
bool long_starts_run_in_turn(const Schedule *schedule, const ScheduledCell *cell, LongPlan plan,
                             GError **error);
