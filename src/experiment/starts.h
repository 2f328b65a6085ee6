/* The part of the real Backend that starts, warms and stops the kept servers of all variants.
 * `data` is the Rounds. */
#pragma once

#include "experiment/round_state.h"

bool starts_begin(void *data, const ScheduledCell *cell, bool is_long, GError **error);
bool starts_end(void *data, const ScheduledCell *cell, GError **error);
bool starts_give_up_pauses(void *data, const ScheduledCell *cell);
/* That putting the cell's data back has taken so far. */
double starts_reset_seconds(const ScheduledCell *cell);
