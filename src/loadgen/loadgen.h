/* Load generators: where their output holds the result, and how it admits to failure. */
#pragma once

#include "base/finder.h"

typedef enum {
    LOAD_RATE,
    LOAD_LATENCY, /* a number, and a unit unless it is milliseconds */
    LOAD_OPERATIONS,
    LOAD_FAILURE, /* any match makes the run invalid, whatever its exit status */
    LOAD_PATTERNS,
} LoadPattern;

typedef struct {
    const char *name, *metric, *unit;
    const char *patterns[LOAD_PATTERNS];
    const char *test, *clients, *scale; /* patterns that tell the runs in a saved log apart */
    bool runs_several_tests;            /* of equal size, with a result for each */
} LoadGenerator;

extern const LoadGenerator pgbench_generator, wrk_generator, ab_generator, redis_generator,
    sysbench_generator;

typedef struct {
    double rate;
    double latency, operations; /* NaN where it prints none */
    int tests;
} LoadResult;

Strings *loadgen_names(void);
const LoadGenerator *loadgen_find(const char *name);
/* `finders` have seen the whole output of one run. */
bool loadgen_result(const LoadGenerator *generator, const Finder finders[LOAD_PATTERNS],
                    LoadResult *result, GError **error);
