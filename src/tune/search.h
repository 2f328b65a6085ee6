/* Allocators first, then big levers, then the rest a few at a time, and last the removal of what
 * earns nothing. */
#pragma once

#include "tune/candidates.h"

typedef struct {
    const TuneChoice *choice;
    Estimate gain; /* of the finalist over the same without it; NaN if there was no time to try */
} Contribution;

typedef struct {
    const Candidate *finalist;
    GArray *contributions;
    Strings *untried; /* the names of the choices that there was no time for */
} Search;

/* Stops in time for `pool->spent` to stay under `seconds`. The pool's arena owns the parts. */
bool search_run(Candidates *pool, double seconds, Search *search, GError **error);
