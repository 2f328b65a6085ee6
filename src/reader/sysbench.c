#include "reader/scan.h"

#include <math.h>

/* The tests fileio, mutex and threads print no rate, and so their total time ends the result. */
static void adjust(ToolResult *result)
{
    if (!result->failure && g_str_equal(result->unit, "s")) {
        result->values[METRIC_OWN] = result->values[METRIC_OPERATIONS] / result->values[METRIC_OWN];
        result->values[METRIC_RESOLUTION] = NAN;
        result->unit = result->tool->unit;
    }
}

/* Where there is a rate, the match takes in the total time that follows it. */
#define RATE(line) line "(.*\\n" WITHIN_LINES(14) "total time:)?"

const ToolReader sysbench_reader = {
    .name = "sysbench",
    .metric = "events",
    .unit = "events/s",
    .live = LIVE_ONE,
    .adjust = adjust,
    .patterns = PATTERNS(
        "(?<start>)sysbench \\d", "Number of threads: (?<clients>\\d+)",
        "(?<next>)(?<fixed_rate>)Target transaction rate", "(?<test>Prime numbers limit: \\d+)",
        "Doing (?<test>.+) test", "Running (?<test>memory) speed test",
        "[Bb]lock size:? (?<block>\\d\\S*)", "operation: (?<operation>\\w+)$",
        /* It retries after a rare deadlock, so errors count only from one a second. */
        "(?<failure>FATAL: |transactions:.*\\n" WITHIN_LINES(
            3) "(reconnects: +[1-9]|ignored errors: +\\d+ +\\([1-9]))",
        RATE("(transactions: +\\d+ +\\((?=\\S+ per sec)|events per second: +|"
             "Total operations: +\\d+ +\\( *(?=\\S+ per second))(?<value>\\S+)"),
        "total time: +(?<value>" NUMBER "s)(?=\\n\\h*total number of events)",
        "total number of events: +(?<operations>\\d+)",
        "min: .*\\n\\h*avg: +(?<latency>" NUMBER ")",
        "(approx\\. +)?(50(th)? percentile: +(?<p50>" NUMBER ")|95(th)? percentile: +(?<p95>" NUMBER
        ")|99(th)? percentile: +(?<p99>" NUMBER "))",
        "execution time \\(avg/stddev\\)"),
    .chatter = "Threads fairness:|Latency \\(ms\\):|Running the test with.*|.* statistics:|"
               "CPU speed:|queries performed:|Initializing .*",
    .rate_option = "\\s--(tx-)?rate=0*[1-9]",
    .latency_advice = "sysbench prints one percentile: give it --percentile=50, 95 or 99",
};
