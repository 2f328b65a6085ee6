/* Catch2's console report, of versions 2 and 3. */
#include "reader/scan.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

typedef struct {
    ToolResult result;
    const char *heading; /* its test case and sections */
} Benchmark;

typedef struct {
    Scan *scan;
    GArray *benchmarks; /* of one run of the program */
    GRegex *row, *mean;
    GString *heading, *name;
    enum { OUTSIDE, HEADING, PLACE, COLUMNS, ROWS, MEAN, SPREAD } state;
    bool analysed;       /* a row is then three lines, and the mean is on the second */
    guint heading_first; /* the first benchmark under the present heading */
    const char *from;    /* of the text that belongs to the next benchmark */
} Reader;

#define BENCHMARK(reader, index) (&g_array_index((reader)->benchmarks, Benchmark, index))

/* Names need not be unique. Those that recur go by their headings, and then by their order. */
static void end_run(Reader *reader)
{
    Arena *arena = reader->scan->arena;
    g_autoptr(GHashTable) recurring = table_new(), seen = table_new(), qualified = table_new();
    for (guint i = 0; i < reader->benchmarks->len; i++)
        if (table_count(seen, BENCHMARK(reader, i)->result.test) > 1)
            table_set(recurring, BENCHMARK(reader, i)->result.test, "");
    for (guint i = 0; i < reader->benchmarks->len; i++) {
        ToolResult *result = &BENCHMARK(reader, i)->result;
        if (g_hash_table_contains(recurring, result->test))
            result->test =
                arena_printf(arena, "%s/%s", BENCHMARK(reader, i)->heading, result->test);
        result->test = scan_distinct(reader->scan, qualified, result->test);
        scan_emit(reader->scan, result);
    }
    g_array_set_size(reader->benchmarks, reader->heading_first = 0);
}

static ToolResult *add_benchmark(Reader *reader, const char *name, const char *at)
{
    Arena *arena = reader->scan->arena;
    Benchmark benchmark = {scan_result(reader->scan, reader->from ? reader->from : at, at),
                           arena_text(arena, reader->heading->str)};
    benchmark.result.test = arena_text(arena, name);
    benchmark.result.at = at;
    reader->from = NULL;
    g_array_append_val(reader->benchmarks, benchmark);
    return &BENCHMARK(reader, reader->benchmarks->len - 1)->result;
}

/* A failed assertion spoils the benchmarks of its test case. */
static void fail_heading(Reader *reader, const char *at)
{
    if (reader->benchmarks->len == reader->heading_first)
        add_benchmark(reader, reader->heading->str, at);
    for (guint i = reader->heading_first; i < reader->benchmarks->len; i++) {
        ToolResult *result = &BENCHMARK(reader, i)->result;
        result->failure = result->failure ? result->failure : "an assertion of its test failed";
    }
}

static void append_words(GString *text, const char *words, const char *joint)
{
    g_string_append(g_string_append(text, text->len && *words ? joint : ""), words);
}

static void read_time(ToolResult *result, const GMatchInfo *match, int group, const char *at)
{
    g_autofree char *number = g_match_info_fetch(match, group),
                    *unit = g_match_info_fetch(match, group + 1);
    if (!parse_decimal(g_strdelimit(number, ",", '.'), &result->values[METRIC_OWN]))
        result->values[METRIC_OWN] = NAN;
    result->unit = g_intern_string(unit);
    result->at = result->to = at;
}

/* A long name is folded over the lines before its numbers. */
static void read_row(Reader *reader, const char *line, const char *at)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reader->row, line, 0, &match)) {
        if (*line)
            append_words(reader->name, line, " ");
        else
            g_string_truncate(reader->name, 0);
        return;
    }
    g_autofree char *end = g_match_info_fetch(match, 1), *failure = g_match_info_fetch(match, 2);
    append_words(reader->name, end, " ");
    ToolResult *result = add_benchmark(reader, reader->name->str, at);
    g_string_truncate(reader->name, 0);
    if (*failure)
        result->failure = arena_text(reader->scan->arena, failure);
    else if (reader->analysed)
        reader->state = MEAN;
    else
        read_time(result, match, 3, at);
}

static void read_mean(Reader *reader, const char *line, const char *at)
{
    ToolResult *result = &BENCHMARK(reader, reader->benchmarks->len - 1)->result;
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(reader->mean, line, 0, &match))
        read_time(result, match, 1, at);
    else
        result->failure = "it gave no mean";
    reader->state = result->failure ? ROWS : SPREAD;
}

static bool is_rule(const char *line, const char *mark)
{
    return strlen(line) > 20 && !line[strspn(line, mark)];
}

static void read_line(Reader *reader, const char *line, const char *at)
{
    if (reader->state == MEAN) {
        read_mean(reader, line, at);
    } else if (is_rule(line, "=") || is_rule(line, "~")) {
        end_run(reader);
        reader->state = OUTSIDE;
        reader->from = *line == '~' ? at : NULL;
    } else if (is_rule(line, "-")) {
        reader->state = reader->state == HEADING   ? PLACE
                        : reader->state == COLUMNS ? ROWS
                                                   : HEADING;
        g_string_truncate(reader->state == HEADING ? reader->heading : reader->name, 0);
        reader->heading_first =
            reader->state == HEADING ? reader->benchmarks->len : reader->heading_first;
        reader->from = reader->from ? reader->from : at;
    } else if (g_str_has_prefix(line, "benchmark name  ")) {
        reader->state = COLUMNS;
        reader->analysed = !g_str_has_suffix(line, "mean");
    } else if (g_str_has_suffix(line, ": FAILED:")) {
        fail_heading(reader, at);
    } else if (reader->state == HEADING) {
        append_words(reader->heading, line, "/");
    } else if (reader->state == SPREAD) {
        reader->state = ROWS;
    } else if (reader->state == ROWS) {
        read_row(reader, line, at);
    }
}

#define TIME "([\\d.,e+-]+) (ns|us|ms|s|m)\\b"

static void read_text(Scan *scan, const char *text)
{
    g_autoptr(GArray) benchmarks = g_array_new(false, false, sizeof(Benchmark));
    g_autoptr(GRegex) row = regex_compile(
                          "^(.*?) ++(?:(Benchmark failed.*)|\\d++ ++\\d++ ++" TIME "$)", NULL),
                      mean = regex_compile("^" TIME, NULL);
    g_autoptr(GString) line = g_string_new(NULL), heading = g_string_new(NULL),
                       name = g_string_new(NULL);
    Reader reader = {.scan = scan,
                     .benchmarks = benchmarks,
                     .row = row,
                     .mean = mean,
                     .heading = heading,
                     .name = name};
    for (const char *at; (at = scan_line(scan, &text, line));)
        read_line(&reader, g_strchug(line->str), at);
    end_run(&reader);
}

const ToolReader catch2_reader = {
    .name = "catch2",
    .metric = "time",
    .unit = "ns",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_SUBJECTS,
    .fails_with_a_case = true,
    .read = read_text,
    .signature = "benchmark name +samples +iterations",
    .chatter = ".*: (FAILED|SKIPPED|PASSED|warning):|(due to|explicitly|with) "
               ".*(message|expansion|condition)s?:",
    .latency_advice = "Catch2 prints only a mean time for each benchmark",
};
