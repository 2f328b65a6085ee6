#include "reader/scan.h"

#define CELL(name) ",\"(?<" name ">[\\d.]+)\""
#define ANY_CELL ",\"[\\d.]+\""

/* The full report, -q, and --csv. */
const ToolReader redis_reader = {
    .name = "redis-benchmark",
    .metric = "requests",
    .unit = "req/s",
    .live = LIVE_COMBINED,
    .tests = TESTS_ARE_WORKLOADS,
    .signature = "requests per second|\"test\",\"rps\"",
    .patterns =
        PATTERNS("====== (?<test>.+) ======", "(?<operations>\\d+) requests completed in",
                 "(?<clients>\\d+) parallel clients", "(?<payload>\\d+) bytes payload",
                 "(throughput summary: )?(?<value>\\S+) requests per second",
                 "avg +min +p50.*\\s+(?<latency>" NUMBER ") +\\S+ +(?<p50>" NUMBER
                 ") +(?<p95>" NUMBER ") +(?<p99>" NUMBER ")",
                 /* Progress stays on the line where its carriage returns were lost. With -q there
                  * is no mean, and the median stands in for it. */
                 "(.*\\(overall: [^)]*\\) *)?+(?<test>.+?): (?<value>\\S+) requests per second"
                 "(, p50=(?<latency>(?<p50>" NUMBER ")))?",
                 "\"(?<test>.*?)\",\"(?<value>[\\d.]+|inf)\""
                 "(" CELL("latency") ANY_CELL CELL("p50") CELL("p95") CELL("p99") ")?",
                 "(?<failure>.*?(Error from server|Could not connect|(^|\\h)Error: |"
                 "Error writing to the server|All clients disconnected))"),
    .distribution = PATTERNS("(?<percent>" NUMBER ")% <= (?<time>" NUMBER
                             ") milliseconds \\(cumulative count (?<rank>\\d+)"),
    .threaded_tick = 0.25,
    .threads_option = "--threads",
    .latency_advice =
        "redis-benchmark gives p50 with -q, also p95 and p99 with --csv, and all with neither",
};
