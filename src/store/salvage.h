/* Older files define a series on one line only. If that is damaged, the rest can still tell. */
#pragma once

#include "model/results.h"

/* The series `id`, which is the next that `session` uses. `warmups` holds one valid warm-up record
 * for each of the session's cells. NULL unless it is certain which way its metric points. */
Series *series_salvage(Arena *arena, const Session *session, const json_t *warmups, const char *id);
