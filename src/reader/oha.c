#include "reader/scan.h"

#define PERCENTILE(digits, name) digits "% in (?<" name ">" DURATION ")"
/* With -z it drops the requests that are under way at the end, which is no failure. */
#define DEADLINE "\\h*\\[\\d+\\] aborted due to deadline.*\\n?"

const ToolReader oha_reader = {
    .name = "oha",
    .metric = "requests",
    .unit = "req/s",
    .live = LIVE_ONE,
    .patterns = PATTERNS("(?<next>)Summary:$",
                         "Success rate:.*\\n" WITHIN_LINES(4) "Average:\\h+((?<latency>" DURATION
                                                              ")|NaN).*\\n"
                                                              "\\h*Requests/sec:\\h+(?<value>\\S+)",
                         PERCENTILE("50(\\.00)?", "p50"), PERCENTILE("95(\\.00)?", "p95"),
                         PERCENTILE("99(\\.00)?", "p99"), PERCENTILE("99\\.90?", "p99_9"),
                         "(?<failure>\\[[45]\\d\\d\\]\\h+\\d+ responses|"
                         "Error distribution:\\n(" DEADLINE ")?+\\h*\\[\\d+\\])",
                         "\\[\\d{3}\\]\\h+\\d+ responses"),
    .distribution =
        PATTERNS("Fastest:\\h+(?<least>" DURATION ")", "Slowest:\\h+(?<most>" DURATION ")",
                 "(?<percent>" NUMBER ")% in (?<time>" DURATION ")",
                 "\\[\\d{3}\\]\\h+(?<total>\\d+) responses"),
    .chatter = ".* (distribution|histogram):|Details \\(.*",
    .rate_option = "\\s(-q ?\\d|--burst-delay)",
    .latency_advice = "oha prints p50, p95, p99 and p99.9 in its plain text",
};
