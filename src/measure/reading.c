#include "measure/reading.h"

#include "base/text.h"
#include "base/units.h"
#include "process/tool.h"

#include <math.h>

enum { WINDOW_BYTES = 2 << 20, MOST_TEXT_BYTES = 64 << 20, LEAST_TEXT_BYTES = 1 << 20 };

OutputRules *output_rules_new(Arena *arena, const Workload *workload)
{
    OutputRules *rules = arena_make(arena, OutputRules);
    rules->workload = workload;
    const Metric *metric = &workload->metric;
    const char *texts[PATTERN_COUNT] = {[PATTERN_EXPECT] = workload->expect,
                                        [PATTERN_REJECT] = workload->reject,
                                        [PATTERN_METRIC] = metric->match};
    for (int i = 0; i < PATTERN_COUNT; i++)
        if (texts[i])
            rules->patterns[i] =
                arena_keep(arena, regex_compile(texts[i], NULL), (GDestroyNotify)g_regex_unref);
    if (metric->match_has_cases)
        rules->cases = g_steal_pointer(&rules->patterns[PATTERN_METRIC]);
    const ToolReader *tool = rules->tool = metric->tool ? reader_find(metric->tool) : NULL;
    rules->is_suite = rules->cases || (tool && tool->live == LIVE_CASES);
    /* An option counts only within the tool's own command. */
    g_autofree char *holding =
        tool && tool->rate_option
            ? g_strdup_printf("\\b%s([^;&|\\n]|\\\\\\n)*?%s", tool->name, tool->rate_option)
            : NULL;
    rules->held = holding &&
                  g_regex_match_simple(holding, processes_command(workload->processes, ROLE_CLIENT),
                                       G_REGEX_RAW, 0);
    return rules;
}

/* Short forms of output give a rate alone. The first run's length then tells how many operations
 * that rate stands for, and so how long each later run took by the tool's own clock. */
void output_rules_learn_ticks(OutputRules *rules, bool threads, const Sample *sample, int tests,
                              int copies)
{
    const ToolReader *tool = rules->tool;
    if (!tool || tool->threaded_tick <= 0 ||
        !(threads ||
          strstr(processes_command(rules->workload->processes, ROLE_CLIENT), tool->threads_option)))
        return;
    double ticks =
        fmax(1, floor(sample_get(sample, METRIC_WALL_TIME) / tests / tool->threaded_tick));
    rules->ticked_operations =
        sample_get(sample, METRIC_OWN) / copies * ticks * tool->threaded_tick;
    rules->ticked_copies = copies;
}

/* One tick more or less changes the rate by the tick's share of the test's time. */
static void allow_for_tick(const OutputRules *rules, Outcome *outcome)
{
    double printed = outcome->values[METRIC_OPERATIONS] / outcome->tests,
           seconds = (printed > 0 ? printed : rules->ticked_operations) / outcome->rate;
    outcome->values[METRIC_RESOLUTION] =
        rules->ticked_copies * outcome->rate * rules->tool->threaded_tick / seconds;
}

/* A carriage return ends a line of progress, and a NUL would end the text. */
static void append_output(GString *text, const char *bytes, size_t size)
{
    size_t start = text->len;
    g_string_append_len(text, bytes, (gssize)size);
    size_t end = start;
    for (size_t i = start; i < text->len; i++)
        if (text->str[i] != '\r' || text->str[i + 1] != '\n')
            text->str[end++] = (char)(text->str[i] && text->str[i] != '\r' ? text->str[i] : '\n');
    g_string_truncate(text, end);
}

static void feed(const char *text, size_t size, size_t repeated, void *data)
{
    Reading *reading = data;
    for (int i = 0; size && i < PATTERN_COUNT; i++)
        finder_feed(&reading->finders[i], text, size, repeated);
    if (!reading->text || reading->text->len > reading->limit)
        return;
    if (reading->text->len && reading->text->str[reading->text->len - 1] != '\n' && !repeated)
        g_string_append_c(reading->text, '\n');
    append_output(reading->text, text + repeated, size - repeated);
}

void reading_init(Reading *reading, const OutputRules *rules, int copies)
{
    reading->rules = rules;
    for (int i = 0; i < PATTERN_COUNT; i++)
        reading->finders[i] = (Finder){rules->patterns[i], i != PATTERN_METRIC, NULL};
    reading->text = rules->tool || rules->cases ? g_string_new(NULL) : NULL;
    reading->limit = (size_t)MAX(MOST_TEXT_BYTES / copies, LEAST_TEXT_BYTES);
    capture_init(&reading->out, (size_t)(WINDOW_BYTES / copies), feed, reading);
    capture_init(&reading->err, (size_t)(WINDOW_BYTES / copies), feed, reading);
}

void reading_clear(Reading *reading)
{
    capture_clear(&reading->out);
    capture_clear(&reading->err);
    for (int i = 0; i < PATTERN_COUNT; i++)
        finder_clear(&reading->finders[i]);
    if (reading->text)
        g_string_free(g_steal_pointer(&reading->text), true);
}

/* Some patterns, such as ^$, are met by no output at all. */
static bool matched(const Reading *reading, int pattern)
{
    const Finder *finder = &reading->finders[pattern];
    return finder->found ||
           (finder->regex && !reading->out.window->len && !reading->err.window->len &&
            g_regex_match(finder->regex, "", 0, NULL));
}

static bool read_metric(const Reading *reading, Outcome *outcome, GError **error)
{
    const Finder *finder = &reading->finders[PATTERN_METRIC];
    const char *text = finder_last(finder);
    if (!text)
        return fail_as(error, (Failure){.kind = FAILURE_NO_RESULT},
                       "its output has no match for the metric '%s'",
                       reading->rules->workload->metric.match);
    EACH (const char, other, finder->found)
        outcome->tests += !g_str_equal(other, text);
    double *value = &outcome->values[METRIC_OWN];
    if (!parse_printed_number(text, value, error))
        return false;
    outcome->values[METRIC_RESOLUTION] = printed_resolution(text, *value);
    outcome->rate = *value;
    return *value > 0 ||
           fail(error, "its metric is %s, and only positive numbers have a ratio", text);
}

/* `text` loses its colour codes. */
static bool read_text(const OutputRules *rules, char *text, Outcome *outcome, GError **error)
{
    text_strip_colours(text);
    if (rules->tool ? !outcome_read_tool(outcome, rules->tool, rules->held, text, error)
                    : !outcome_read_cases(outcome, rules->cases, text, error))
        return false;
    if (rules->tool && rules->ticked_operations > 0)
        allow_for_tick(rules, outcome);
    const char *unlike = rules->suspect ? outcome_unlike_case(rules->suspect, outcome) : NULL;
    return !unlike ||
           fail(error,
                "the benchmark '%s' has results that are more than twice apart in every run, so "
                "different things share one name and would be averaged; make the names distinct, "
                "or let the group 'case' take in what tells them apart",
                unlike);
}

guint reading_count_results(const Reading *reading)
{
    const GString *window = reading->out.window;
    const char *end = memrchr(window->str, '\n', window->len);
    g_autoptr(GString) text = g_string_new(NULL);
    append_output(text, window->str, end ? (size_t)(end + 1 - window->str) : 0);
    g_auto(Outcome) outcome = outcome_new();
    read_text(reading->rules, text->str, &outcome, NULL);
    return outcome.sequence->len;
}

bool reading_judge(const Reading *reading, Outcome *outcome, GError **error)
{
    const OutputRules *rules = reading->rules;
    if (rules->workload->expect && !matched(reading, PATTERN_EXPECT))
        return fail(error, "its output lacks the expected '%s'", rules->workload->expect);
    if (matched(reading, PATTERN_REJECT)) {
        const char *line = finder_last(&reading->finders[PATTERN_REJECT]);
        return fail(error, "its output has the rejected '%s', in: %s", rules->workload->reject,
                    line ? line : "");
    }
    if (reading->text && reading->text->len > reading->limit)
        return fail(error, "it printed more than the limit of %s for a tool's output",
                    format_bytes((double)reading->limit).text);
    if (reading->text)
        return read_text(rules, reading->text->str, outcome, error);
    return !rules->workload->metric.match || read_metric(reading, outcome, error);
}

char *reading_quote(const Reading *reading, const char *problem)
{
    const GString *out = reading->out.window, *err = reading->err.window;
    g_autofree char *with_out = quote_output(problem, out->str, out->len);
    return quote_output(with_out, err->str, err->len);
}
