#include "reader/scan.h"

#define PERCENTILE(digits, name) digits "%%? in (?<" name ">" DURATION ")"

const ToolReader hey_reader = {
    .name = "hey",
    .metric = "requests",
    .unit = "req/s",
    .live = LIVE_ONE,
    .signature = "Fastest:",
    .patterns = PATTERNS("Success rate:.*\\n" WITHIN_LINES(5) "Requests/sec:", /* oha's */
                         "(?<next>)Summary:$",
                         "Average:\\h+((?<latency>" DURATION
                         ")|NaN secs)\\n\\h*Requests/sec:\\h+(?<value>\\S+)",
                         PERCENTILE("50", "p50"), PERCENTILE("95", "p95"), PERCENTILE("99", "p99"),
                         "(?<failure>\\[[45]\\d\\d\\]\\h+\\d+ responses|"
                         "Error distribution:\\n(?!.*aborted due to deadline))",
                         "\\[\\d{3}\\]\\h+\\d+ responses"),
    .distribution =
        PATTERNS("Fastest:\\h+(?<least>" DURATION ")", "Slowest:\\h+(?<most>" DURATION ")",
                 "(?<percent>" NUMBER ")%%? in (?<time>" DURATION ")",
                 "\\[\\d{3}\\]\\h+(?<total>\\d+) responses"),
    .chatter = ".* (distribution|histogram):|Details \\(.*",
    .rate_option = "\\s-q[= ]",
    .latency_advice = "hey prints p50, p95 and p99, given 100 requests or more",
};
