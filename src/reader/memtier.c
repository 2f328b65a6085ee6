#include "reader/scan.h"

#define CELL " +\\S+"
#define LATENCY(name) " +(?<" name ">" NUMBER ")"
#define TOTALS ".*\\n" WITHIN_LINES(12) "Totals +(?<value>" NUMBER ")"
/* Hits and misses, and in a cluster also MOVED and ASK. */
#define COUNTS "Type +Ops/sec( +\\S+/sec)*+ +"
#define RATES "(" CELL "){0,4}?"

const ToolReader memtier_reader = {
    .name = "memtier",
    .metric = "operations",
    .unit = "op/s",
    .live = LIVE_ONE,
    .patterns = PATTERNS(
        "(?<next>)Writing results to", "(?<threads>\\d+) +Threads$",
        "(?<connections>\\d+) +Connections per thread",
        /* With --run-count, the mean of the runs follows these. */
        "(?<next>)(BEST RUN|WORST RUN|RUN #\\d+) RESULTS.*\\n" WITHIN_LINES(14) "Totals",
        COUNTS "Avg\\. Latency +p50 Latency +p99 Latency +p99\\.9 Latency +KB" TOTALS RATES LATENCY(
            "latency") LATENCY("p50") LATENCY("p99") LATENCY("p99_9") CELL " *$",
        COUNTS "Latency +KB" TOTALS RATES LATENCY("latency") CELL " *$",
        "Totals +(?<value>" NUMBER ")(" CELL "){4}",
        "(?<failure>.*?(Connection error|handle error response|error: response parsing failed|"
        "connection dropped))"),
    .signature = "Type +Ops/sec +(Hits/sec|Avg\\. Latency|Latency)",
    .chatter = "ALL STATS|AGGREGATED AVERAGE RESULTS.*|Request Latency Distribution|SET .*|GET .*",
    .rate_option = "\\s--rate-limiting[= ]",
    .latency_advice = "memtier_benchmark prints p50, p99 and p99.9, unless it is given "
                      "--print-percentiles",
};
