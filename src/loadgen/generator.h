/* A load generator: where its output holds the result, and how it admits to failure. */
#pragma once

#include "base/base.h"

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
