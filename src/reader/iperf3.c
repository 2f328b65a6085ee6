#include "reader/scan.h"

static bool knows_json(json_t *root)
{
    return json_object_get(root, "intervals") && json_object_get(root, "end");
}

static void read_json(Scan *scan, json_t *root)
{
    const json_t *end = json_object_get(root, "end"), *sum = json_object_get(end, "sum"),
                 *test = json_object_get(json_object_get(root, "start"), "test_start");
    ToolResult result = scan_result(scan, scan->from, scan->to);
    result.failure = json_get_text(root, "error");
    result.fixed_rate = json_get_number(sum, "lost_packets") == 0;
    result.settings = arena_list(scan->arena);
    params_add(scan->arena, result.settings, "streams",
               arena_printf(scan->arena, "%g", json_get_number(test, "num_streams")));
    result.values[METRIC_OWN] =
        json_get_number(json_object_get(end, "sum_received"), "bits_per_second");
    scan_emit(scan, &result);
}

/* The row of one of several streams is followed by their sum. */
#define LAST "(?!(\\n\\h*\\[ *\\d+\\].*er\\h*){0,256}+\\n\\h*\\[SUM\\])"

/* What was received counts. UDP that loses nothing was sent at the rate that was asked for. */
const ToolReader iperf3_reader = {
    .name = "iperf3",
    .metric = "bitrate",
    .unit = "bit/s",
    .live = LIVE_ONE,
    .patterns =
        PATTERNS("(?<start>)Connecting to host", "(?<direction>Reverse) mode",
                 "\\[(SUM| *\\d+)\\](\\[(?<test>[RT]X-[CS])\\])? +\\S+ +sec +\\S+ \\w?Bytes +"
                 "(?<value>" NUMBER " [KMGT]?)bits/sec( +\\S+ ms +(0/(?<fixed_rate>))?\\S+ \\S+)? +"
                 "receiver\\h*+" LAST,
                 "(?<failure>iperf3: (error|interrupt) - )"),
    .knows_json = knows_json,
    .read_json = read_json,
    .chatter = "iperf Done\\.",
    .rate_option = "\\s(-b ?|--bitrate[= ]|--bandwidth[= ])0*[1-9]",
    .latency_advice = "iperf3 prints no latency",
};
