/* Bencher's format, which holds one value for each benchmark and measure. */
#include "reader/scan.h"

#include <math.h>

static json_t *first_member(json_t *object)
{
    return json_object_iter_value(json_object_iter(object));
}

static bool knows_json(json_t *root)
{
    return !isnan(json_get_number(first_member(first_member(root)), "value"));
}

static void read_json(Scan *scan, json_t *root)
{
    const char *name = NULL, *measure = NULL;
    json_t *measures = NULL, *numbers = NULL;
    json_object_foreach (root, name, measures) {
        json_object_foreach (measures, measure, numbers) {
            ToolResult result = scan_result(scan, scan->from, scan->to);
            result.test = name;
            result.metric = measure;
            result.unit = g_str_equal(measure, "latency")      ? "ns"
                          : g_str_equal(measure, "throughput") ? "op/s"
                                                               : "";
            result.secondary = numbers != first_member(measures);
            result.values[METRIC_OWN] = json_get_number(numbers, "value");
            if (isnan(result.values[METRIC_OWN]))
                scan_fail(scan, scan->from, "the %s of '%s' has no value", measure, name);
            scan_emit(scan, &result);
        }
    }
}

const ToolReader bmf_reader = {.name = "Bencher",
                               .tests = TESTS_ARE_SUBJECTS,
                               .knows_json = knows_json,
                               .read_json = read_json};
