#include "reader/scan.h"

const ToolReader ab_reader = {
    .name = "ab",
    .metric = "requests",
    .unit = "req/s",
    .live = LIVE_ONE,
    .patterns = PATTERNS(
        "(?<start>)This is ApacheBench", "Document Path: +(?<test>.+)",
        "Concurrency Level: +(?<clients>\\d+)", "(?<next>)Complete requests: +(?<operations>\\d+)",
        "Requests per second: +(?<value>\\S+)",
        "Time per request: +(?<latency>" NUMBER ") \\[ms\\] \\(mean\\)",
        /* Its percentiles are whole milliseconds, so a median under 10 is too coarse to compare. */
        "50% +(?<p50>\\d\\d+)\\n" WITHIN_LINES(4) "95% +(?<p95>\\d+)\\n" WITHIN_LINES(
            1) "99% +(?<p99>\\d+)",
        "100% +\\d+ \\(longest",
        /* A server that closes without a word makes "complete" requests of no bytes. */
        "(?<failure>(Failed requests|Non-2xx responses|Write errors): +[1-9]|"
        "Total transferred: +0 |.*?\\bapr_\\w+: )"),
    .distribution = PATTERNS("Total: +(?<least>\\d+) ", "(?<percent>\\d+)% +(?<time>\\d+)"),
    .chatter = "(Completed|Finished) \\d+ requests",
    .latency_advice = "ab prints p50, p95 and p99 in whole milliseconds, which count only from 10 "
                      "ms; use wrk --latency",
};
