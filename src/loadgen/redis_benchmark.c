#include "loadgen/generator.h"

/* The full report, -q, and --csv. Progress lines end in carriage returns, and say "rps=". */
const LoadGenerator redis_generator = {
    .name = "redis-benchmark",
    .metric = "requests",
    .unit = "req/s",
    .test =
        "(?|====== (.+) ======|^ *+(?!throughput)([^:]+): [\\d.]+ requests per|^\"(.*?)\",\"\\d)",
    .clients = "(\\d+) parallel clients",
    .patterns[LOAD_RATE] = "(?|(\\S+) requests per second|^\".*?\",\"([\\d.]+|inf)\")",
    .patterns[LOAD_LATENCY] = "(?|^ +avg +min +p50.*\\s+([\\d.]+)|per second, "
                              "p50=([\\d.]+)|^\".*?\",\"[\\d.]+\",\"([\\d.]+)\")",
    .patterns[LOAD_OPERATIONS] = "(\\d+) requests completed in",
    .patterns[LOAD_FAILURE] = "Error from server|Could not connect|(^|\\s)Error: |Error writing to "
                              "the server|All clients disconnected",
    .runs_several_tests = true,
};
