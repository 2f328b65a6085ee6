/* Google Benchmark's console text, CSV and JSON. */
#include "reader/scan.h"

#include "base/units.h"

#include <math.h>

/* Rows of aggregates are no runs. They count only where they are all there is, as with
 * --benchmark_report_aggregates_only. */
typedef struct {
    char *last_run, *summarised; /* their names */
    ToolResult mean;
    bool has_mean;
} Rows;

/* The part of `name` from "_mean", "_stddev" or the like; or NULL. */
static const char *aggregate_in(const char *name)
{
    static const char *const kinds[] = {"_mean", "_median", "_stddev", "_cv",
                                        "_BigO", "_RMS",    NULL};
    const char *suffix = strrchr(name, '_');
    return index_of(kinds, suffix) >= 0 ? suffix : NULL;
}

static void take_row(Scan *scan, Rows *rows, ToolResult *row, const char *aggregate)
{
    if (!aggregate) {
        replace_text(&rows->last_run, g_strdup(row->test));
        row->runs = NAN;
        scan_emit(scan, row);
    } else if (g_str_equal(aggregate, "mean")) {
        rows->has_mean = g_strcmp0(rows->last_run, row->test) != 0;
        replace_text(&rows->last_run, NULL);
        rows->mean = *row;
        rows->mean.settings = NULL;
    } else if (g_str_equal(aggregate, "stddev") && rows->has_mean) {
        rows->has_mean = false;
        rows->mean.test = row->test;
        rows->mean.sd = row->values[METRIC_OWN];
        rows->mean.to = row->to;
        scan_emit(scan, &rows->mean);
    }
}

/* Whether a row of "_stddev" follows this row of "_mean", after that of the median. */
static bool has_deviation(const ToolResult *row, const char *stem)
{
    g_autofree char *name = g_strconcat(stem, "_stddev", NULL);
    const char *end = row->to;
    for (int lines = 0; lines < 2 && *end; lines++)
        end += 1 + strcspn(end + 1, "\n");
    return g_strstr_len(row->to, end - row->to, name);
}

/* An aggregate of the user's own has any name, but the count of repetitions as its iterations. */
static bool extends_summarised(const Rows *rows, const ToolResult *row)
{
    return rows->summarised && rows->mean.runs == row->runs &&
           g_str_has_prefix(row->test, rows->summarised) &&
           row->test[strlen(rows->summarised)] == '_';
}

static void take_named(Scan *scan, ToolResult *row, void *data)
{
    Rows *rows = data;
    const char *suffix = row->failure ? NULL : aggregate_in(row->test);
    g_autofree char *stem = suffix ? g_strndup(row->test, (size_t)(suffix - row->test)) : NULL;
    /* A benchmark may itself be called "vector_mean". */
    if (suffix && g_str_equal(suffix, "_mean") && !has_deviation(row, stem))
        suffix = NULL;
    if (suffix && !g_str_equal(suffix, "_mean") && g_strcmp0(stem, rows->summarised) != 0)
        suffix = NULL;
    if (suffix) {
        replace_text(&rows->summarised, g_strdup(stem));
        row->test = stem;
    } else if (!row->failure && extends_summarised(rows, row)) {
        return;
    }
    take_row(scan, rows, row, suffix ? suffix + 1 : NULL);
}

static void read_text(Scan *scan, const char *text)
{
    Rows rows = {0};
    scan_patterns(scan, text, take_named, &rows);
    g_free(rows.last_run);
    g_free(rows.summarised);
}

static bool knows_json(json_t *root)
{
    return json_is_array(json_object_get(root, "benchmarks"));
}

static void read_json(Scan *scan, json_t *root)
{
    Rows rows = {0};
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(root, "benchmarks"), index, entry) {
        ToolResult row = scan_result(scan, scan->from, scan->to);
        const char *type = json_get_text(entry, "run_type"), *aggregate = NULL;
        if (!(row.test = json_get_text(entry, "name"))) {
            scan_fail(scan, scan->from, "benchmark %zu has no name", index + 1);
            break;
        }
        /* Old versions mark aggregates only by their names. */
        if (type ? g_str_equal(type, "aggregate") : aggregate_in(row.test) != NULL) {
            row.test = json_get_text(entry, "run_name");
            if (!row.test || !(aggregate = json_get_text(entry, "aggregate_name")))
                continue;
        }
        const char *unit = json_get_text(entry, "time_unit");
        row.unit = unit ? unit : "ns";
        row.values[METRIC_OWN] = json_get_number(entry, "real_time");
        row.values[METRIC_CPU_TIME] = json_get_number(entry, "cpu_time") * unit_seconds(row.unit);
        row.runs = json_get_number(entry, "iterations");
        if (json_get_bool(entry, "error_occurred") || json_get_bool(entry, "skipped") ||
            isnan(row.values[METRIC_OWN])) {
            const char *message = json_get_text(
                entry, json_get_bool(entry, "skipped") ? "skip_message" : "error_message");
            row.failure = message ? message : "it gave no time";
        }
        take_row(scan, &rows, &row, aggregate);
    }
    g_free(rows.last_run);
}

/* Its patterns are POSIX extended ones. */
static char *filter(const Strings *cases)
{
    GString *pattern = g_string_new("^(");
    EACH (const char, name, cases) {
        g_string_append(pattern, name_index ? "|" : "");
        for (const char *c = name; *c; c++)
            g_string_append_printf(pattern, "%s%c", strchr(".[\\()*+?{|^$", *c) ? "\\" : "", *c);
    }
    return g_string_free(g_string_append(pattern, ")$"), false);
}

#define TIME NUMBER "(e[-+]\\d+)? [num]?s"
#define FIELD "[\\d.e+-]+"

const ToolReader google_benchmark_reader = {
    .name = "google-benchmark",
    .metric = "time",
    .unit = "ns",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_SUBJECTS,
    .read = read_text,
    .signature = "Benchmark +Time +CPU +Iterations|name,iterations,real_time,|"
                 "^\\h*BM_\\S+ +" TIME " +" TIME " +\\d",
    .patterns = PATTERNS("(?<next>)(Running \\S+\\n\\h*Run on \\(|Run on \\(|Benchmark +Time +CPU)",
                         "(?<test>\\S.*?) ++(?<value>" TIME ") ++(?<cpu_time>" TIME
                         ") ++(?<runs>\\d+)( |$)",
                         "(?<test>\\S.*?) ++(ERROR OCCURRED|SKIPPED): '(?<failure>.*)'",
                         "\"(?<test>.+?)\",(?<runs>\\d+),(?<value>" FIELD "),(?<cpu_time>" FIELD
                         "),(?<unit>[num]?s),",
                         "\"(?<test>.+?)\",{8}(true|false),\"(?<failure>.*)\""),
    .knows_json = knows_json,
    .read_json = read_json,
    .chatter = "CPU Caches:|Running \\S+|\\*\\*\\*WARNING.*",
    .latency_advice = "Google Benchmark prints only a mean time for each benchmark",
    .filter_variable = "BENCHMARK_FILTER",
    .filter = filter,
    .length_variable = "BENCHMARK_MIN_TIME",
    .length = "0.02",
};
