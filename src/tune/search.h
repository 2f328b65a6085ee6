/* Allocators first, then big levers, then the rest a few at a time, and last the removal of what
 * earns nothing. A candidate that harms a held-out workload never becomes the best. */
#pragma once

#include "tune/outcome.h"

/* Stops in time for `pool->spent` to stay under `seconds`. The pool's arena owns the parts. */
bool search_run(Candidates *pool, double seconds, Search *search, GError **error);
