/* Finds a LoadGenerator, and reads a run with it. */
#pragma once

#include "base/finder.h"
#include "loadgen/generator.h"

typedef struct {
    double rate;
    double latency, operations; /* NaN where it prints none */
    int tests;
    double resolution; /* of a rate that the user's pattern found; else 0 */
} LoadResult;

Strings *loadgen_names(void);
const LoadGenerator *loadgen_find(const char *name);
/* `finders` have seen the whole output of one run. */
bool loadgen_result(const LoadGenerator *generator, const Finder finders[LOAD_PATTERNS],
                    LoadResult *result, GError **error);
