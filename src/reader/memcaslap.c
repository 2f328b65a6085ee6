#include "reader/scan.h"

/* It prints microseconds, with no unit. */
static void adjust(ToolResult *result)
{
    result->values[METRIC_LATENCY] /= 1000;
}

const ToolReader memcaslap_reader = {
    .name = "memcaslap",
    .metric = "operations",
    .unit = "op/s",
    .live = LIVE_ONE,
    .adjust = adjust,
    .patterns =
        PATTERNS("threads count: (?<threads>\\d+)", "concurrency: (?<clients>\\d+)",
                 "set proportion: set_prop=(?<sets>" NUMBER ")",
                 "(?<next>)Total Statistics \\(.*\\n" WITHIN_LINES(2) "Avg: +(?<latency>\\d+)",
                 "Run time: \\S+ Ops: (?<operations>\\d+) TPS: (?<value>\\d+)",
                 "(?<failure>(verify_failed|unexpired_unget|expired_get): [1-9]|"
                 "Failed to |.*?(SERVER|CLIENT)_ERROR)"),
    .rate_option = "\\s(-P ?\\d|--tps[= ])",
    .latency_advice = "memcaslap prints only the mean, which is 'latency', and that with -S",
};
