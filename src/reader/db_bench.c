#include "reader/scan.h"

/* It prints microseconds. */
static void adjust(ToolResult *result)
{
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        result->values[metric] /= metric_info[metric].is_latency ? 1000 : 1;
}

typedef struct {
    GHashTable *seen;            /* counts the names since the last header; NULL before the first */
    const char *last, *numbered; /* the name of the last result, and what became of that */
    const char *read_to;
} Tests;

/* A test that comes again after others, as in "readrandom,compact,readrandom", meets another
 * database. One that follows itself is a repetition. */
static void take(Scan *scan, ToolResult *result, void *data)
{
    Tests *tests = data;
    if (g_strstr_len(tests->read_to, MAX(result->at - tests->read_to, 0), "Entries:")) {
        tests->seen = arena_take_table(scan->arena, table_new());
        tests->last = NULL;
    }
    tests->read_to = MAX(tests->read_to, result->at);
    if (result->test && tests->seen) {
        const char *name = g_intern_string(result->test);
        if (name != tests->last)
            tests->numbered = scan_numbered(scan, name, table_count(tests->seen, name));
        tests->last = name;
        result->test = tests->numbered;
        EACH (const Param, setting, result->settings)
            result->origin = arena_join(scan->arena, result->origin, " ", setting->value);
    }
    scan_emit(scan, result);
}

static void read_text(Scan *scan, const char *text)
{
    scan_patterns(scan, text, take, &(Tests){.read_to = text});
}

const ToolReader db_bench_reader = {
    .name = "db_bench",
    .metric = "operations",
    .unit = "op/s",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_WORKLOADS,
    .adjust = adjust,
    .read = read_text,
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
