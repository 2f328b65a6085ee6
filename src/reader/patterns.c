/* Reads a tool by its patterns; scan.h has the rules. */
#include "reader/scan.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

/* What a group holds, after the metrics. */
enum { SD = METRIC_COUNT, RUNS, UNIT, FAILURE, FIXED_RATE, NEXT, START, TEST, SETTING };
static const char *const keywords[] = {"sd",   "runs",  "unit", "failure", "fixed_rate",
                                       "next", "start", "test", NULL};

enum { LONGEST_TEXT = 200, MOST_GROUPS = 64 };

typedef struct {
    GRegex *regex;
    int count, meanings[MOST_GROUPS];
    const char *names[MOST_GROUPS];
} Grammar;

typedef struct {
    Scan *scan;
    Taker take;
    void *data;
    ToolResult result;
    bool filled[RUNS + 1];
    char *test;
    Params *settings;
} Gatherer;

static int meaning_of(const char *name)
{
    int metric = metric_find(g_str_equal(name, "p99_9") ? "p99.9" : name);
    return metric >= 0 && metric != METRIC_THREADS ? metric
           : index_of(keywords, name) >= 0         ? SD + index_of(keywords, name)
                                                   : SETTING;
}

GRegex *scan_compile(const char *const *patterns)
{
    g_autoptr(GString) whole = g_string_new("^\\h*+(?=.)(");
    for (const char *const *pattern = patterns; *pattern; pattern++)
        g_string_append_printf(whole, "%s%s", *pattern, pattern[1] ? "|" : ").*");
    GRegex *regex = g_regex_new(whole->str,
                                G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF |
                                    G_REGEX_NO_AUTO_CAPTURE | G_REGEX_DUPNAMES | G_REGEX_OPTIMIZE,
                                0, NULL);
    g_assert(regex);
    return regex;
}

/* All the patterns are one expression, made once, so that a long log is read in one pass. */
static const Grammar *grammar_of(const ToolReader *tool)
{
    static GHashTable *made;
    made = made ? made : g_hash_table_new(NULL, NULL);
    Grammar *grammar = g_hash_table_lookup(made, tool);
    if (grammar)
        return grammar;
    table_put(made, tool, grammar = g_new0(Grammar, 1));
    grammar->regex = scan_compile(tool->patterns);
    for (const char *group = g_regex_get_pattern(grammar->regex); (group = strstr(group, "(?<"));) {
        group += strlen("(?<");
        g_autofree char *name = g_strndup(group, strcspn(group, ">"));
        g_assert(grammar->count < MOST_GROUPS);
        grammar->names[grammar->count] = g_intern_string(name);
        grammar->meanings[grammar->count++] = meaning_of(name);
    }
    return grammar;
}

static double read_digits(const char **text)
{
    size_t length = strspn(*text, "0123456789.,");
    if (g_ascii_tolower((*text)[length]) == 'e' && strspn(*text + length + 1, "+-") == 1)
        length += 2 + strspn(*text + length + 2, G_CSET_DIGITS);
    g_autofree char *digits = g_strdelimit(g_strndup(*text, length), ",", '.');
    *text += length;
    double value = 0;
    return parse_decimal(digits, &value) ? value : (double)NAN;
}

double scan_number(const char *text, const char **unit)
{
    double value = read_digits(&text);
    while ((*text == ':' || *text == 'm') && g_ascii_isdigit(text[1])) {
        text++;
        value = 60 * value + read_digits(&text);
    }
    text += strspn(text, " ");
    static const char multiples[] = "KMGT";
    const char *multiple =
        *text && !text[1] && *text != 'm' ? strchr(multiples, g_ascii_toupper(*text)) : NULL;
    if (multiple)
        return value * pow(1000, (double)(multiple - multiples) + 1);
    *unit = *text ? g_intern_string(text) : *unit;
    return value;
}

/* perf groups the digits of its counts as the locale does. */
static double read_count(const char *text)
{
    double count = 0;
    for (; *text; text++)
        count = g_ascii_isdigit(*text) ? 10 * count + (*text - '0') : count;
    return count;
}

static void fill(ToolResult *result, int meaning, const char *text, const char *unit)
{
    if (meaning == METRIC_OWN) {
        result->unit = unit ? g_intern_string(unit) : result->unit;
        result->values[METRIC_OWN] = scan_number(text, &result->unit);
        result->values[METRIC_RESOLUTION] = printed_resolution(text, result->values[METRIC_OWN]);
    } else if (meaning == SD) {
        unit = result->unit;
        result->sd = scan_number(text, &unit);
        result->sd *= unit_seconds(unit) / unit_seconds(result->unit);
    } else if (meaning == RUNS) {
        result->runs = read_count(text);
    } else if (g_str_equal(metric_info[meaning].unit, "s")) {
        unit = unit ? unit : metric_info[meaning].is_latency ? "ms" : "s";
        result->values[meaning] = scan_number(text, &unit);
        result->values[meaning] *= unit_seconds(unit);
    } else {
        result->values[meaning] = read_count(text) * (meaning == METRIC_PEAK_MEMORY ? 1024 : 1);
    }
}

static void set(Gatherer *gatherer, const char *name, const char *value)
{
    Param *setting = FIND(gatherer->settings, name, name);
    if (!setting) {
        setting = g_new(Param, 1);
        list_add(gatherer->settings, setting);
    }
    *setting = (Param){name, g_intern_string(value)};
}

static void give(Gatherer *gatherer, ToolResult *result)
{
    if (result->tool->adjust)
        result->tool->adjust(result);
    if (gatherer->take)
        gatherer->take(gatherer->scan, result, gatherer->data);
    else
        scan_emit(gatherer->scan, result);
}

static void end_result(Gatherer *gatherer)
{
    gatherer->result.test = gatherer->test;
    gatherer->result.settings = gatherer->settings;
    if (gatherer->filled[METRIC_OWN])
        give(gatherer, &gatherer->result);
    gatherer->result = scan_result(gatherer->scan, NULL, NULL);
    memset(gatherer->filled, 0, sizeof gatherer->filled);
}

/* The groups of one match. */
typedef struct {
    const char *from, *to;
    int count;
    struct {
        int meaning;
        const char *name, *at;
        char *text;
    } groups[MOST_GROUPS];
} Match;

static const char *text_of(const Match *match, int meaning)
{
    for (int i = 0; i < match->count; i++)
        if (match->groups[i].meaning == meaning)
            return match->groups[i].text;
    return NULL;
}

static void take_failure(Gatherer *gatherer, const Match *match)
{
    ToolResult failed = scan_result(gatherer->scan, match->from, match->to);
    failed.test = text_of(match, TEST);
    g_autofree char *line =
        g_strstrip(text_printable(match->from, MIN(match->to - match->from, LONGEST_TEXT)));
    failed.failure = failed.test ? text_of(match, FAILURE) : line;
    if (failed.test)
        end_result(gatherer);
    give(gatherer, &failed);
}

static void take_match(Gatherer *gatherer, const Match *match)
{
    for (int i = 0; gatherer->filled[METRIC_OWN] && i < match->count; i++) {
        int meaning = match->groups[i].meaning;
        if (meaning >= NEXT || (meaning <= RUNS && gatherer->filled[meaning]))
            end_result(gatherer);
    }
    if (text_of(match, START)) {
        replace_text(&gatherer->test, NULL);
        list_truncate(gatherer->settings, 0);
    }
    ToolResult *result = &gatherer->result;
    result->from = result->from ? result->from : match->from;
    result->to = match->to;
    for (int i = 0; i < match->count; i++) {
        int meaning = match->groups[i].meaning;
        const char *text = match->groups[i].text;
        if (meaning <= RUNS) {
            fill(result, meaning, text, text_of(match, UNIT));
            gatherer->filled[meaning] = true;
        }
        result->at = meaning == METRIC_OWN ? match->groups[i].at : result->at;
        result->fixed_rate |= meaning == FIXED_RATE;
        if (meaning == TEST)
            replace_text(&gatherer->test, g_strdup(text));
        if (meaning == SETTING)
            set(gatherer, match->groups[i].name, text);
    }
}

static void cut_match(const Grammar *grammar, const GMatchInfo *info, const char *text,
                      Match *match)
{
    int start = 0, end = 0;
    g_match_info_fetch_pos(info, 0, &start, &end);
    match->from = text + start;
    match->to = text + end;
    match->count = 0;
    for (int i = 0; i < g_match_info_get_match_count(info) - 1; i++) {
        if (!g_match_info_fetch_pos(info, i + 1, &start, &end) || start < 0)
            continue;
        match->groups[match->count].meaning = grammar->meanings[i];
        match->groups[match->count].name = grammar->names[i];
        match->groups[match->count].at = text + start;
        match->groups[match->count++].text =
            g_strstrip(grammar->meanings[i] <= RUNS ? g_strndup(text + start, (size_t)(end - start))
                                                    : text_printable(text + start, end - start));
    }
}

void scan_patterns(Scan *scan, const char *text, Taker take, void *data)
{
    const Grammar *grammar = grammar_of(scan->tool);
    g_autoptr(Params) settings = list_new_owning(g_free);
    Gatherer gatherer = {.scan = scan,
                         .take = take,
                         .data = data,
                         .result = scan_result(scan, NULL, NULL),
                         .settings = settings};
    g_autoptr(GMatchInfo) info = NULL;
    g_autoptr(GError) problem = NULL;
    Match match = {.to = text};
    g_regex_match_full(grammar->regex, text, (gssize)strlen(text), 0, 0, &info, &problem);
    for (; !scan->error && !problem && g_match_info_matches(info);
         g_match_info_next(info, &problem)) {
        cut_match(grammar, info, text, &match);
        if (text_of(&match, FAILURE))
            take_failure(&gatherer, &match);
        else
            take_match(&gatherer, &match);
        for (int i = 0; i < match.count; i++)
            g_free(match.groups[i].text);
    }
    if (problem)
        scan_fail(scan, match.to, "a line after this is too long to be read");
    end_result(&gatherer);
    g_free(gatherer.test);
}
