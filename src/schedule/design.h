/* Chooses between lockstep and interleaving, and keeps checking the choice. */
#pragma once

#include "schedule/backend.h"

/* Probes if the series has no design yet. */
bool design_choose(const Schedule *schedule, ScheduledCell *cell, int layout, GError **error);
/* Has a round run in the design that suits `kind`. Turns to interleaving if that round speaks
 * against lockstep. */
bool design_run(const Schedule *schedule, ScheduledCell *cell, RoundKind kind, int layout,
                GError **error);
/* For the rounds that count. */
Slicing design_slicing(const Schedule *schedule, const ScheduledCell *cell);
