/* Bencher's format, which holds one value for each benchmark and measure. */
#include "import/readers.h"

#include <math.h>

static json_t *first_member(json_t *object)
{
    return json_object_iter_value(json_object_iter(object));
}

static bool recognise(json_t *root)
{
    return !isnan(json_get_number(first_member(first_member(root)), "value"));
}

static bool read_benchmarks(Input *input, json_t *root, GError **error)
{
    const char *name = NULL, *measure = NULL;
    json_t *measures = NULL, *result = NULL;
    json_object_foreach (root, name, measures) {
        json_object_foreach (measures, measure, result) {
            Set *set = input_set(input, (SetKey){.subject = name, .metric = measure}, 0);
            set->secondary = result != first_member(measures);
            set->defers_to_file = true;
            if (isnan(json_get_number(result, "value")))
                return input_fail(input, 0, error, "the %s of '%s' has no value", measure, name);
            if (!set_add(set, json_get_number(result, "value"),
                         g_str_equal(measure, "latency")      ? "ns"
                         : g_str_equal(measure, "throughput") ? "op/s"
                                                              : "",
                         0, error))
                return false;
        }
    }
    return true;
}

const JsonReader bmf_format = {recognise, read_benchmarks};
