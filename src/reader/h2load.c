#include "reader/scan.h"

const ToolReader h2load_reader = {
    .name = "h2load",
    .metric = "requests",
    .unit = "req/s",
    .live = LIVE_ONE,
    .patterns = PATTERNS(
        "(?<start>)starting benchmark\\.", "spawning thread #0: (?<clients_per_thread>\\d+) total",
        "Application protocol: (?<protocol>\\S+)", "finished in \\S+, (?<value>" NUMBER ") req/s",
        "(?<failure>requests: .* succeeded, (?!0 failed, 0 errored, 0 timeout))",
        "requests: .* (?<operations>\\d+) succeeded",
        "time for request: +\\S+ +\\S+ +(?<latency>" DURATION ")",
        /* From version 1.69: min, max, median, p95, p99 and mean. */
        "request +: +\\S+ +\\S+ +(?<p50>" DURATION ") +(?<p95>" DURATION ") +(?<p99>" DURATION
        ") +(?<latency>" DURATION ")"),
    .rate_option = "\\s(--rps[= ]|-r ?\\d|--rate[= ])",
    .latency_advice = "this h2load prints only the mean, which is 'latency'",
};
