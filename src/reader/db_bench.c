#include "reader/scan.h"

/* It prints microseconds. */
static void adjust(ToolResult *result)
{
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        result->values[metric] /= metric_info[metric].is_latency ? 1000 : 1;
}

const ToolReader db_bench_reader = {
    .name = "db_bench",
    .metric = "operations",
    .unit = "op/s",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_WORKLOADS,
    .adjust = adjust,
    .patterns = PATTERNS(
        "Entries: +(?<entries>\\d+)", "Values: +(?<value_size>\\d+) bytes",
        "(?<next>)(Set seed to|Initializing RocksDB|RocksDB: +version|DB path:)",
        "(?<next>)(?<fixed_rate>)(Write|Read) rate: [1-9]",
        "(?<test>\\w+) *: +(?<latency>" NUMBER ") micros/op (?<value>\\d+) ops/sec",
        /* A test that both reads and writes has a histogram for each, and no one tail. */
        "Microseconds per .*\\n" WITHIN_LINES(
            2) "Percentiles: P50: (?<p50>" NUMBER ") P75: \\S+ "
               "P99: (?<p99>" NUMBER ") P99\\.9: (?<p99_9>" NUMBER ")"
               "(?!.*\\n(\\h*[-(\\[].*\\n|\\n)*+\\h*Microseconds per)",
        "Microseconds per .*(\\n(\\h*([-(\\[]|Count:|Min:|Percentiles:|Microseconds per).*|$))*+",
        "(?<failure>(open|put|del|merge|multiget|write) error: |Get returned an error|"
        "unknown benchmark )"),
    .latency_advice = "db_bench prints p50, p99 and p99.9 when it is given --histogram",
};
