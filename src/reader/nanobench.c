/* nanobench's Markdown table. The last column holds the names, under the table's title. */
#include "reader/scan.h"

#include "base/units.h"

#include <math.h>

typedef struct {
    Scan *scan;
    GHashTable *seen;  /* the names in the present table */
    int time, size;    /* the columns; `size` is -1 without complexityN */
    const char *unit;  /* NULL outside a table */
    const char *title; /* NULL for the default one */
    const char *from;
} Reader;

static void read_heading(Reader *reader, char **cells, const char *at)
{
    guint count = g_strv_length(cells);
    reader->unit = NULL;
    reader->size = index_of((const char *const *)cells, "complexityN");
    reader->time = index_of((const char *const *)cells, "err%") - 2;
    if (reader->time < 0 || !strchr(cells[reader->time], '/'))
        return;
    const char *title = cells[count - 1];
    reader->unit = g_intern_string(cells[reader->time]);
    reader->title = g_str_equal(title, "benchmark") ? NULL : g_intern_string(title);
    reader->from = at;
    g_hash_table_remove_all(reader->seen);
}

/* It groups digits with commas, whatever the locale. */
static double read_number(const char *text)
{
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, ",", "", 0);
    double value = 0;
    return parse_decimal(digits->str, &value) ? value : (double)NAN;
}

static void read_row(Reader *reader, char **cells, const char *line, const char *at)
{
    const char *open = strchr(line, '`'), *close = strrchr(line, '`');
    if (open == close || (int)g_strv_length(cells) <= reader->time)
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    if (reader->title)
        g_string_printf(name, "%s/", reader->title);
    g_string_append_len(name, open + 1, close - open - 1);
    if (reader->size >= 0)
        g_string_append_printf(name, "/%s", cells[reader->size]);
    ToolResult result = scan_result(reader->scan, reader->from ? reader->from : at, at);
    reader->from = NULL;
    result.at = at;
    result.test = scan_distinct(reader->scan, reader->seen, name->str);
    result.unit = reader->unit;
    result.origin = strchr(reader->unit, '/'); /* a time for each byte is not one for each call */
    result.values[METRIC_OWN] = read_number(cells[reader->time]);
    if (strstr(line, ":boom:"))
        result.failure = "the compiler may have removed its code";
    scan_emit(reader->scan, &result);
}

static void read_text(Scan *scan, const char *text)
{
    g_autoptr(GHashTable) seen = table_new();
    g_autoptr(GString) line = g_string_new(NULL);
    Reader reader = {.scan = scan, .seen = seen};
    for (const char *at; (at = scan_line(scan, &text, line));) {
        if (*g_strchug(line->str) != '|')
            continue;
        g_auto(GStrv) cells = g_strsplit(line->str + 1, "|", 32);
        for (char **cell = cells; *cell; cell++)
            g_strstrip(*cell);
        if (!strchr(line->str, '`') && line->str[strspn(line->str, "|-: ")])
            read_heading(&reader, cells, at);
        else if (reader.unit)
            read_row(&reader, cells, line->str, at);
    }
}

const ToolReader nanobench_reader = {
    .name = "nanobench",
    .metric = "time",
    .unit = "ns/op",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_SUBJECTS,
    .read = read_text,
    .signature = "/s \\| +err% \\|",
    .chatter = "Warning, results might be unstable:|Recommendations|\\* .*",
    .latency_advice = "nanobench prints only a median time for each benchmark",
};
