#include "reader/scan.h"

#include <math.h>

enum { MAX_JOBS = 4096 };

/* The results of one report, in which the clones of a job add up. Jobs with one name in different
 * groups, as `stonewall` makes them, are no clones. A result's `origin` holds its group meanwhile.
 */
typedef struct {
    GArray *results;
    bool has_start; /* without one, clones cannot be told from runs */
} Report;

static void end_report(Scan *scan, Report *report)
{
    g_autoptr(GHashTable) seen = table_new();
    for (guint i = 0; i < report->results->len; i++) {
        ToolResult *result = &g_array_index(report->results, ToolResult, i);
        result->test = scan_numbered(scan, result->test, table_count(seen, result->test));
        result->origin = NULL;
        scan_emit(scan, result);
    }
    g_array_set_size(report->results, 0);
}

static void add_job(Scan *scan, Report *report, ToolResult *result, const char *direction)
{
    result->test = g_intern_string(
        result->test ? arena_printf(scan->arena, "%s/%s", result->test, direction) : direction);
    result->settings = NULL;
    for (guint i = 0; i < report->results->len; i++) {
        ToolResult *first = &g_array_index(report->results, ToolResult, i);
        if (first->test != result->test || first->origin != result->origin)
            continue;
        double rate = first->values[METRIC_OWN] + result->values[METRIC_OWN];
        first->values[METRIC_LATENCY] =
            (first->values[METRIC_LATENCY] * first->values[METRIC_OWN] +
             result->values[METRIC_LATENCY] * result->values[METRIC_OWN]) /
            rate;
        first->values[METRIC_OWN] = rate;
        for (MetricId metric = METRIC_P50; metric <= METRIC_P99_9; metric++)
            first->values[metric] = NAN;
        first->to = result->to;
        return;
    }
    g_array_append_val(report->results, *result);
    if (report->results->len > MAX_JOBS)
        scan_fail(scan, result->at, "more than the limit of %d jobs in one report", MAX_JOBS);
}

static void take(Scan *scan, ToolResult *result, void *data)
{
    Report *report = data;
    if (result->failure) {
        scan_emit(scan, result);
        return;
    }
    const char *start = g_strstr_len(result->from, result->at - result->from, "Starting ");
    if (start || !report->has_start)
        end_report(scan, report);
    report->has_start |= start != NULL;
    const Param *group = FIND(result->settings, name, "group");
    result->origin = group ? group->value : NULL;
    add_job(scan, report, result, FIND(result->settings, name, "direction")->value);
    if (g_strstr_len(result->at, result->to - result->at, "Run status group")) {
        end_report(scan, report);
        report->has_start = false;
    }
}

static void read_text(Scan *scan, const char *text)
{
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(ToolResult));
    Report report = {.results = results};
    scan_patterns(scan, text, take, &report);
    end_report(scan, &report);
}

static bool knows_json(json_t *root)
{
    return json_get_text(root, "fio version");
}

static void read_json(Scan *scan, json_t *root)
{
    static const char *const directions[] = {"read", "write", "trim", "mixed"},
                             *const percentiles[] = {"50.000000", "95.000000", "99.000000",
                                                     "99.900000"};
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(ToolResult));
    Report report = {.results = results};
    size_t index = 0;
    const json_t *job = NULL;
    json_array_foreach (json_object_get(root, "jobs"), index, job) {
        for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
            const json_t *side = json_object_get(job, directions[i]),
                         *tail = json_object_get(json_object_get(side, "clat_ns"), "percentile");
            ToolResult result = scan_result(scan, scan->from, scan->to);
            if (json_get_number(job, "error") > 0) {
                result.failure = arena_printf(scan->arena, "job %zu ended with error %g", index + 1,
                                              json_get_number(job, "error"));
                scan_emit(scan, &result);
                return;
            }
            result.test = json_get_text(job, "jobname");
            result.origin =
                g_intern_string(arena_printf(scan->arena, "%g", json_get_number(job, "groupid")));
            result.values[METRIC_OWN] = json_get_number(side, "iops");
            result.values[METRIC_LATENCY] =
                json_get_number(json_object_get(side, "lat_ns"), "mean") / 1e9;
            for (size_t j = 0; j < G_N_ELEMENTS(percentiles); j++)
                result.values[METRIC_P50 + j] = json_get_number(tail, percentiles[j]) / 1e9;
            if (result.values[METRIC_OWN] > 0)
                add_job(scan, &report, &result, directions[i]);
        }
    }
    end_report(scan, &report);
}

#define PERCENTILE(digits, name) \
    "(?=(\\n\\h*\\|.*)*?\\n\\h*\\|.*? " digits "th=\\[ *(?<" name ">\\d+)\\])?"

/* A test is one direction of one job. */
const ToolReader fio_reader = {
    .name = "fio",
    .metric = "iops",
    .unit = "IOPS",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_WORKLOADS,
    .read = read_text,
    .signature = "IOPS=|\\(groupid=",
    .patterns = PATTERNS("(?<start>)Starting \\d+ (process|thread)",
                         "(?<failure>fio: (pid=\\d+, err=|io_u error|terminating on signal)|"
                         ".+?: \\(groupid=.*: err= ?[1-9])",
                         "(?<test>.+?): \\(groupid=(?<group>\\d*)",
                         "(?<direction>read|write|trim|mixed) ?: IOPS=(?<value>[\\d.]+[kM]?),",
                         "lat \\((?<unit>[num]sec)\\): min=.*avg= *(?<latency>[\\d.]+)",
                         "c?lat percentiles \\((?<unit>[num]sec)\\):" PERCENTILE("50.00", "p50")
                             PERCENTILE("95.00", "p95") PERCENTILE("99.00", "p99")
                                 PERCENTILE("99.90", "p99_9"),
                         "Run status group"),
    .knows_json = knows_json,
    .read_json = read_json,
    .chatter = "Disk stats.*|Run status.*|fio-\\d.*",
    .rate_option = "\\s--rate(_iops)?=",
    .latency_advice = "fio prints p50, p95, p99 and p99.9; with numjobs, add group_reporting",
};
