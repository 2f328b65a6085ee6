/* Go's benchmark text: "key: value" lines of configuration, and "BenchmarkName 100 1726 ns/op". */
#include "reader/scan.h"

#include "base/units.h"

#define BLANKS " \t"

enum { MAX_KEYS = 100 };

typedef struct {
    Scan *scan;
    Params *configuration;
    GHashTable *directions; /* by unit */
    size_t indentation;     /* of the last result; what a benchmark logs lies deeper */
    const char *from, *to;  /* the present line */
} Reader;

static char *next_word(char **rest)
{
    *rest += strspn(*rest, BLANKS);
    char *word = *rest;
    *rest += strcspn(word, BLANKS);
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

static const char *package_of(const Reader *reader)
{
    const Param *package = FIND(reader->configuration, name, "pkg");
    return package ? package->value : NULL;
}

static void emit_failure(const Reader *reader, const char *name, const char *why)
{
    ToolResult result = scan_result(reader->scan, reader->from, reader->to);
    result.test = name + strlen("Benchmark");
    result.settings = reader->configuration;
    result.origin = package_of(reader);
    result.failure = why;
    scan_emit(reader->scan, &result);
}

static void read_result(const Reader *reader, const char *name, char *rest)
{
    ToolResult result = scan_result(reader->scan, reader->from, reader->to);
    result.test = name + strlen("Benchmark");
    result.settings = reader->configuration;
    result.origin = package_of(reader);
    for (const char *number; *(number = next_word(&rest)); result.secondary = true) {
        result.unit = next_word(&rest);
        if (!*result.unit || !parse_decimal(number, &result.values[METRIC_OWN]))
            scan_fail(reader->scan, reader->from, "expected a number and a unit at '%s'", number);
        const char *direction = g_hash_table_lookup(reader->directions, result.unit);
        result.metric = g_str_equal(result.unit, "ns/op") ? "time" : result.unit;
        result.higher_is_better = !direction ? UNSET : g_str_equal(direction, "higher") ? YES : NO;
        scan_emit(reader->scan, &result);
    }
}

static bool read_configuration(Reader *reader, char *text, size_t indentation)
{
    char *colon = g_ascii_islower(*text) ? text + strcspn(text, ":" BLANKS) : NULL;
    /* "name:" alone is a label, and "file.go:12:" starts what a benchmark logs. */
    if (!colon || *colon != ':' || !colon[1] || !strchr(BLANKS, colon[1]) ||
        indentation > reader->indentation)
        return false;
    *colon = '\0';
    Param *known = FIND(reader->configuration, name, text);
    if (known)
        known->value = arena_text(reader->scan->arena, g_strstrip(colon + 1));
    else if (reader->configuration->len == MAX_KEYS)
        scan_fail(reader->scan, reader->from, "more than the limit of %d configuration keys",
                  MAX_KEYS);
    else
        params_add(reader->scan->arena, reader->configuration, text, g_strstrip(colon + 1));
    return true;
}

static bool names_benchmark(const char *word)
{
    return g_str_has_prefix(word, "Benchmark") && !g_ascii_islower(word[strlen("Benchmark")]);
}

static void read_line(Reader *reader, char *text)
{
    size_t indentation = strspn(text, BLANKS);
    if (read_configuration(reader, text + indentation, indentation))
        return;
    const char *first = next_word(&text), *second = next_word(&text);
    if (g_str_equal(first, "Unit"))
        for (const char *pair; *(pair = next_word(&text));)
            if (g_str_has_prefix(pair, "better="))
                table_set(reader->directions, second, pair + strlen("better="));
    /* A failure is told on a line of its own, or after the name. */
    const char *mark = names_benchmark(first) ? second : first;
    if (g_str_equal(mark, "---")) {
        const char *verb = mark == first ? second : next_word(&text), *name = next_word(&text);
        if (names_benchmark(name) && (g_str_equal(verb, "FAIL:") || g_str_equal(verb, "SKIP:")))
            emit_failure(reader, name, *verb == 'F' ? "it failed" : "it was skipped");
    } else if (names_benchmark(first) && *text) {
        reader->indentation = indentation;
        if (second[strspn(second, G_CSET_DIGITS)])
            emit_failure(reader, first, "other output broke into its line");
        else
            read_result(reader, first, text);
    }
}

static void read_text(Scan *scan, const char *text)
{
    g_autoptr(GHashTable) directions = table_new();
    g_autoptr(GString) line = g_string_new(NULL);
    Reader reader = {.scan = scan,
                     .configuration = arena_list(scan->arena),
                     .directions = directions,
                     .indentation = SIZE_MAX};
    while ((reader.from = scan_line(scan, &text, line))) {
        reader.to = reader.from + line->len;
        read_line(&reader, line->str);
    }
}

const ToolReader gobench_reader = {
    .name = "gobench",
    .metric = "time",
    .unit = "ns/op",
    .live = LIVE_CASES,
    .tests = TESTS_ARE_SUBJECTS,
    .settings_name_variants = true,
    .fails_with_a_case = true,
    .read = read_text,
    .signature = "^\\h*(Benchmark[^a-z\\s]\\S*|Benchmark)\\h+\\d+\\h+[\\d.e+-]+ +[^\\d\\s]",
    .chatter = "PASS|FAIL.*|ok\\h.*|--- [A-Z]+: .*|\\S+\\.go:\\d+:.*|Benchmark\\S*",
    .latency_advice = "Go prints only a mean time for each benchmark",
};
