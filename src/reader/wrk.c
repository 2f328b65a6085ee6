#include "reader/scan.h"

#define PERCENTILE(digits, name) digits "% +(?<" name ">" DURATION ")"

const ToolReader wrk_reader = {
    .name = "wrk",
    .metric = "requests",
    .unit = "req/s",
    .live = LIVE_ONE,
    .patterns = PATTERNS(
        "(?<next>)Running \\S+ test @ \\w+://[^/\\s]*(?<test>/\\S*)?",
        "(?<threads>\\d+) threads and (?<clients>\\d+) connections",
        /* Only wrk2, which cannot run without a rate, prints these. */
        "(?<next>)(?<fixed_rate>)(Thread calibration:|Latency Distribution \\(HdrHistogram - Rec)",
        "(?<next>)Latency +(?<latency>" DURATION ")",
        /* With -U, wrk2 goes on to latencies that leave out the wait for a turn. */
        "Latency Distribution \\(HdrHistogram - Uncorrected.*\\n" WITHIN_LINES(9) "100.000%",
        PERCENTILE("50(\\.000)?", "p50"), PERCENTILE("99(\\.000)?", "p99"),
        PERCENTILE("99\\.900", "p99_9"), "(?<next>)(?<operations>\\d+) requests in ",
        "Average:.*\\n\\h*Requests/sec:", /* hey's and oha's */
        "Requests/sec: +(?<value>\\S+)",
        "(?<failure>Non-2xx or 3xx responses: [1-9]|Socket errors:.*[1-9]|unable to connect)"),
    .distribution = PATTERNS("Latency +\\S+ +\\S+ +(?<most>" DURATION ")",
                             "(?<percent>" NUMBER ")% +(?<time>" DURATION ")",
                             /* The rows of wrk2's spectrum. */
                             "(?<time>\\d+\\.\\d+) +[01]\\.\\d+ +(?<rank>\\d+) +(" NUMBER "|inf)$"),
    .distribution_end = "HdrHistogram - Uncorrected",
    .rate_option = "\\s(-R|--rate[= ])",
    .latency_advice =
        "wrk prints p50 and p99 when it is given --latency, and wrk2 also p95 and p99.9",
};
