#include "import/readers.h"

#include <math.h>

static bool recognise(json_t *root)
{
    return json_is_array(json_object_get(root, "benchmarks"));
}

static const char *unit_of(const json_t *row)
{
    const char *unit = json_get_text(row, "time_unit");
    return unit ? unit : "ns";
}

/* Old versions mark aggregates only by their names. */
static bool is_aggregate(const json_t *row)
{
    const char *type = json_get_text(row, "run_type");
    return type ? g_str_equal(type, "aggregate")
                : g_regex_match_simple("_(mean|median|stddev|cv|BigO|RMS)$",
                                       json_get_text(row, "name"), G_REGEX_RAW, 0);
}

static Set *set_of(Input *input, const char *name)
{
    Set *set = input_set(input, (SetKey){.subject = name, .metric = "time"}, 0);
    set->defers_to_file = true;
    return set;
}

/* With --benchmark_report_aggregates_only, the mean and the SD are all there is. */
static bool read_aggregates(Input *input, const json_t *rows, GError **error)
{
    size_t index = 0;
    const json_t *row = NULL, *mean = NULL;
    json_array_foreach (rows, index, row) {
        const char *kind = json_get_text(row, "aggregate_name"),
                   *name = json_get_text(row, "run_name");
        mean = g_strcmp0(kind, "mean") == 0 ? row : mean;
        if (g_strcmp0(kind, "stddev") != 0 || !name ||
            g_strcmp0(name, json_get_text(mean, "run_name")) != 0 || set_of(input, name)->unit)
            continue;
        if (!set_summarise(
                set_of(input, name),
                (Quantity){.value = json_get_number(mean, "real_time"), .unit = unit_of(mean)},
                (Quantity){.value = json_get_number(row, "real_time")},
                json_get_number(mean, "iterations"), 0, error))
            return false;
    }
    return true;
}

static bool read_rows(Input *input, json_t *root, GError **error)
{
    size_t index = 0, aggregates = 0;
    const json_t *row = NULL, *rows = json_object_get(root, "benchmarks");
    json_array_foreach (rows, index, row) {
        const char *name = json_get_text(row, "name");
        double time = json_get_number(row, "real_time");
        if (!name)
            return input_fail(input, 0, error, "benchmark %zu has no name", index + 1);
        if (is_aggregate(row))
            aggregates++;
        else if (json_get_bool(row, "error_occurred") || json_get_bool(row, "skipped") ||
                 isnan(time))
            input_note(input, "failed-runs", "a run of %s failed or was skipped, and is left out.",
                       name);
        else if (!set_add(set_of(input, name), time, unit_of(row), 0, error))
            return false;
    }
    if (aggregates)
        input_note(input, "skipped",
                   "its rows of aggregates are no runs, and do not count as values.");
    return read_aggregates(input, rows, error);
}

const JsonReader google_benchmark_format = {recognise, read_rows};
