/* Google Benchmark's console text, CSV and JSON. */
#include "reader/scan.h"

#include "base/units.h"

#include <math.h>

/* Rows of aggregates are no runs. They count only where they are all there is, as with
 * --benchmark_report_aggregates_only.
 *
 * Two benchmarks may have one name. Repetitions of one are always followed by their mean, which
 * gives their count. So rows with one name wait until it is known which belong together: of
 * "a, a, a, a_mean (2)", the first is "a", and the other two are "a #2". */
typedef struct {
    GArray *waiting;     /* of ToolResult, all with one name */
    GHashTable *seen;    /* counts the names in the present table */
    bool in_table;       /* without a heading, the rows may come from several runs of the program */
    const char *program; /* that printed the table; or NULL */
    const char *read_to; /* the end of the last row of text */
    const char
        *announced;   /* the rest of the text, after the last "Running PROGRAM" that was used */
    char *summarised; /* the name in the last aggregate */
    ToolResult mean;
    bool has_mean;
} Rows;

static Rows rows_new(const Scan *scan)
{
    return (Rows){.waiting = arena_array(scan->arena, sizeof(ToolResult)),
                  .seen = arena_take_table(scan->arena, table_new())};
}

#define WAITING(rows, index) (&g_array_index((rows)->waiting, ToolResult, index))

static const char *next_name(const Scan *scan, const Rows *rows, const char *name)
{
    return rows->in_table ? scan_numbered(scan, name, table_count(rows->seen, name)) : name;
}

/* The last `repetitions` good rows are of one benchmark, and each before them is of its own. A
 * benchmark that fails has a row for each repetition, and no mean. */
static void emit_waiting(Scan *scan, Rows *rows, double repetitions)
{
    guint first = rows->waiting->len;
    for (int good = 0; first > 0 && good < repetitions; first--)
        good += !WAITING(rows, first - 1)->failure;
    const char *name = NULL;
    for (guint i = 0; i < rows->waiting->len; i++) {
        ToolResult *row = WAITING(rows, i);
        if (i == 0 || (i <= first && !(row->failure && WAITING(rows, i - 1)->failure)))
            name = next_name(scan, rows, row->test);
        row->test = name;
        scan_emit(scan, row);
    }
    g_array_set_size(rows->waiting, 0);
}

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
    if (rows->waiting->len && !g_str_equal(WAITING(rows, 0)->test, row->test))
        emit_waiting(scan, rows, 0);
    row->origin = rows->program;
    row->settings = NULL;
    if (!aggregate) {
        row->runs = NAN;
        row->test = g_intern_string(row->test);
        row->failure = g_intern_string(row->failure);
        g_array_append_val(rows->waiting, *row);
    } else if (g_str_equal(aggregate, "mean")) {
        rows->has_mean = !rows->waiting->len;
        emit_waiting(scan, rows, row->runs >= 2 ? row->runs : (double)INFINITY);
        rows->mean = *row;
    } else if (g_str_equal(aggregate, "stddev") && rows->has_mean) {
        rows->has_mean = false;
        rows->mean.test = next_name(scan, rows, row->test);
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

/* Each run of a program announces itself on standard error, which may come after all the tables.
 * So the announcements are paired with the tables by their order. */
static const char *next_program(Rows *rows)
{
    const char *end = rows->announced ? strstr(rows->announced, "\nRun on (") : NULL;
    const char *line =
        end ? g_strrstr_len(rows->announced, end - rows->announced, "Running ") : NULL;
    rows->announced = end ? end + 1 : NULL;
    g_autofree char *program = line ? g_strndup(line, strcspn(line, "\n")) : NULL;
    return g_intern_string(program);
}

static void look_for_heading(Scan *scan, Rows *rows, const ToolResult *row)
{
    gssize size = MAX(row->at - rows->read_to, 0);
    if (g_strstr_len(rows->read_to, size, " Iterations") ||
        g_strstr_len(rows->read_to, size, "name,iterations,")) {
        emit_waiting(scan, rows, 0);
        g_hash_table_remove_all(rows->seen);
        rows->in_table = true;
        rows->program = next_program(rows);
    }
    rows->read_to = MAX(rows->read_to, row->at);
}

static void take_named(Scan *scan, ToolResult *row, void *data)
{
    Rows *rows = data;
    look_for_heading(scan, rows, row);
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
    Rows rows = rows_new(scan);
    rows.read_to = rows.announced = text;
    scan_patterns(scan, text, take_named, &rows);
    emit_waiting(scan, &rows, 0);
    g_free(rows.summarised);
}

static bool knows_json(json_t *root)
{
    return json_is_array(json_object_get(root, "benchmarks"));
}

static void read_json(Scan *scan, json_t *root)
{
    Rows rows = rows_new(scan);
    rows.program = json_get_text(json_object_get(root, "context"), "executable");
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
        /* Here each row says whether it repeats the one before, even if the mean is missing. */
        double repetition = json_get_number(entry, "repetition_index");
        if (!aggregate && repetition == 0)
            emit_waiting(scan, &rows, INFINITY);
        rows.in_table |= aggregate || repetition >= 0;
        if (rows.waiting->len && !g_str_equal(WAITING(&rows, 0)->test, row.test))
            emit_waiting(scan, &rows, INFINITY);
        take_row(scan, &rows, &row, aggregate);
    }
    emit_waiting(scan, &rows, INFINITY);
}

/* Its patterns are POSIX extended ones. "map #2" is called "map", unless that is its real name. */
static char *filter(const Strings *cases)
{
    GString *pattern = g_string_new("^(");
    EACH (const char, name, cases) {
        g_string_append(pattern, name_index ? "|" : "");
        const char *end = name + tool_name_length(name);
        for (const char *c = name; c < end; c++)
            g_string_append_printf(pattern, "%s%c", strchr(".[\\()*+?{|^$", *c) ? "\\" : "", *c);
        g_string_append(pattern, *end ? "( #[0-9]+)*" : "");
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
