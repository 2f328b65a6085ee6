#include "reader/reader.h"

#include "base/units.h"
#include "reader/scan.h"

/* jansson takes up to about 100 bytes for each value. */
enum { RECOGNITION_BYTES = 256 << 10, MAX_JSON_VALUES = 4000000, MOST_UNKNOWN_DOCUMENTS = 1000 };

extern const ToolReader pgbench_reader, wrk_reader, ab_reader, redis_reader, sysbench_reader,
    h2load_reader, hey_reader, oha_reader, memtier_reader, memcaslap_reader, iperf3_reader,
    fio_reader, db_bench_reader, google_benchmark_reader, catch2_reader, nanobench_reader,
    gobench_reader, hyperfine_reader, bmf_reader, perf_stat_reader, gnu_time_reader,
    zsh_time_reader, psql_reader, shell_time_reader, pgbench_progress_reader;

/* Of the fallbacks, the first that fits is read. */
static const ToolReader *const tools[] = {&pgbench_reader,
                                          &wrk_reader,
                                          &ab_reader,
                                          &redis_reader,
                                          &sysbench_reader,
                                          &h2load_reader,
                                          &hey_reader,
                                          &oha_reader,
                                          &memtier_reader,
                                          &memcaslap_reader,
                                          &iperf3_reader,
                                          &fio_reader,
                                          &db_bench_reader,
                                          &google_benchmark_reader,
                                          &catch2_reader,
                                          &nanobench_reader,
                                          &gobench_reader,
                                          &hyperfine_reader,
                                          &bmf_reader,
                                          &perf_stat_reader,
                                          &gnu_time_reader,
                                          &zsh_time_reader,
                                          &psql_reader,
                                          &shell_time_reader,
                                          &pgbench_progress_reader};

MetricList *reader_metrics(void)
{
    MetricList *metrics = list_new_owning(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        bool is_rate = tools[i]->unit && unit_is_rate(tools[i]->unit);
        Metric metric = {.kind = BY_TOOL,
                         .tool = tools[i]->name,
                         .name = tools[i]->metric,
                         .unit = is_rate ? tools[i]->unit : "s",
                         .higher_is_better = is_rate ? YES : NO};
        if (tools[i]->live != LIVE_NEVER)
            list_add(metrics, g_memdup2(&metric, sizeof metric));
    }
    return metrics;
}

const ToolReader *reader_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_str_equal(tools[i]->name, name))
            return tools[i];
    return NULL;
}

/* The start of the next JSON object that begins a line, or NULL. */
static const char *find_document(const char *text, const char *from)
{
    for (const char *brace = from; (brace = strchr(brace, '{')); brace++) {
        const char *before = brace;
        while (before > from && strchr(" \t", before[-1]))
            before--;
        if ((before == from || before == text || before[-1] == '\n') &&
            brace[1 + strspn(brace + 1, " \t\n")] == '"')
            return brace;
    }
    return NULL;
}

static bool has_too_many_values(const char *text)
{
    size_t count = 0;
    for (; count <= MAX_JSON_VALUES && (text = strpbrk(text, ",[{")); text++)
        count++;
    return count > MAX_JSON_VALUES;
}

/* Google Benchmark writes these, though JSON has no such numbers. Each keeps its length. */
static void hide_special_numbers(char *text)
{
    static const char *const specials[] = {"NaN", "nan", "Infinity", "inf"};
    for (char *value = text; (value = strstr(value, "\": "));) {
        value += strlen("\": ");
        for (size_t i = 0, sign = *value == '-'; i < G_N_ELEMENTS(specials); i++) {
            if (!g_str_has_prefix(value + sign, specials[i]))
                continue;
            memset(value, ' ', sign + strlen(specials[i]));
            value[0] = value[1] = '"';
        }
    }
}

/* A counter of Google Benchmark's may have the name of one of its own members. */
static json_t *load_document(const char *start, size_t size, json_error_t *problem)
{
    const size_t flags = JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK;
    json_t *root = json_loadb(start, size, flags | JSON_REJECT_DUPLICATES, problem);
    if (root || json_error_code(problem) != json_error_duplicate_key ||
        strstr(problem->text, "_time") || strstr(problem->text, "name"))
        return root;
    json_error_t first = *problem;
    root = json_loadb(start, size, flags, problem);
    if (!root || google_benchmark_reader.knows_json(root))
        return root;
    json_decref(root);
    *problem = first;
    return NULL;
}

static bool read_document(Scan *scan, const ToolReader *only, json_t *root)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        if ((!only || only == tools[i]) && tools[i]->knows_json && tools[i]->knows_json(root)) {
            scan->tool = tools[i];
            tools[i]->read_json(scan, root);
            return true;
        }
    }
    return false;
}

/* JSON that is not known is an error where it opens a file. Amid other text it may be part of a
 * patch, or what a timed program printed. Returns whether any was read. */
static bool read_documents(Scan *scan, const ToolReader *only, const char *text)
{
    const char *start = only && !only->read_json ? NULL : find_document(text, text);
    if (start && has_too_many_values(start))
        scan_fail(scan, start, "this JSON has more than the limit of %d values", MAX_JSON_VALUES);
    if (!start || scan->error)
        return false;
    g_autofree char *copy = g_strdup(text);
    hide_special_numbers(copy);
    size_t size = strlen(text);
    bool any = false, opens = !only && start == text + strspn(text, " \t\n");
    for (int tries = 0; start && !scan->error; start = find_document(text, scan->to)) {
        json_error_t problem;
        if (!any && ++tries > MOST_UNKNOWN_DOCUMENTS)
            break;
        size_t offset = (size_t)(start - text);
        g_autoptr(json_t) root = load_document(copy + offset, size - offset, &problem);
        scan->from = start;
        scan->to = start + CLAMP((size_t)problem.position, 1, size - offset);
        if (root && read_document(scan, only, root))
            any = true;
        else if (!root && (opens || any))
            scan_fail(scan, scan->to - 1, "this is not valid JSON: %s", problem.text);
        else if (opens)
            scan_fail(scan, start,
                      "this JSON is not from hyperfine, Google Benchmark, fio, iperf3 or Bencher");
    }
    return any;
}

static void read_text(Scan *scan, const ToolReader *tool, const char *text)
{
    scan->tool = tool;
    if (tool->read)
        tool->read(scan, text);
    else if (tool->patterns)
        scan_patterns(scan, text, NULL, NULL);
}

static bool stop_at_result(const ToolResult *result, void *found, GError **error)
{
    /* The words of a failure could be any program's, unless the tool's signature is there too. */
    *(bool *)found |= !result->failure || result->tool->signature;
    return result->failure || fail(error, "it has a result");
}

static bool recognises(const ToolReader *tool, const char *start)
{
    if (tool->signature &&
        !g_regex_match_simple(tool->signature, start,
                              G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0))
        return false;
    g_autoptr(Arena) arena = arena_new();
    bool found = false;
    Scan scan = {.sink = stop_at_result, .data = &found, .arena = arena};
    read_text(&scan, tool, start);
    found |= scan.place && tool->signature;
    g_clear_error(&scan.error);
    return found;
}

bool reader_read(const ToolReader *tool, const char *text, ResultSink sink, void *data,
                 const char **place, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Scan scan = {.sink = sink, .data = data, .arena = arena};
    bool any = read_documents(&scan, tool, text), has_json = any;
    g_autofree char *start = g_strndup(text, RECOGNITION_BYTES);
    for (size_t i = 0; !has_json && !scan.error && i < G_N_ELEMENTS(tools); i++) {
        if (tool ? tool != tools[i] : (any && tools[i]->fallback) || !recognises(tools[i], start))
            continue;
        any = true;
        read_text(&scan, tools[i], text);
    }
    *place = scan.place;
    return !scan.error || pass_on(error, &scan.error);
}
