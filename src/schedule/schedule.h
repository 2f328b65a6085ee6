/* The loop of every command that measures: turns what a Policy wants into layouts and rounds. It
 * starts no process itself; a Backend does. */
#pragma once

#include "schedule/backend.h"

/* Fills in the state of a cell that goes on from `series`. `arena` owns the result. */
ScheduledCell *scheduled_cell_new(Arena *arena, Series *series);
/* Returns when the policy has marked every cell as done. */
bool schedule_run(const Schedule *schedule, GError **error);
