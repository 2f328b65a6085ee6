#include "measure/reading.h"

#include "base/text.h"
#include "base/units.h"
#include "process/tool.h"

#include <math.h>

enum { WINDOW_BYTES = 2 << 20 };

OutputRules *output_rules_new(Arena *arena, const Workload *workload)
{
    OutputRules *rules = arena_make(arena, OutputRules);
    rules->workload = workload;
    const char *texts[PATTERN_COUNT] = {[PATTERN_EXPECT] = workload->expect,
                                        [PATTERN_REJECT] = workload->reject,
                                        [PATTERN_METRIC] = workload->metric.match};
    if (workload->metric.kind == BY_TOOL) {
        rules->generator = loadgen_find(workload->metric.name);
        memcpy(texts, rules->generator->patterns, sizeof rules->generator->patterns);
    }
    for (int i = 0; i < PATTERN_COUNT; i++)
        if (texts[i])
            rules->patterns[i] =
                arena_keep(arena, regex_compile(texts[i], NULL), (GDestroyNotify)g_regex_unref);
    return rules;
}

static void feed(const char *text, size_t size, size_t repeated, void *finders)
{
    for (int i = 0; size && i < PATTERN_COUNT; i++)
        finder_feed((Finder *)finders + i, text, size, repeated);
}

void reading_init(Reading *reading, const OutputRules *rules, int copies)
{
    reading->rules = rules;
    for (int i = 0; i < PATTERN_COUNT; i++)
        reading->finders[i] =
            (Finder){rules->patterns[i],
                     i == LOAD_FAILURE || i == PATTERN_EXPECT || i == PATTERN_REJECT, NULL};
    capture_init(&reading->out, (size_t)(WINDOW_BYTES / copies), feed, reading->finders);
    capture_init(&reading->err, (size_t)(WINDOW_BYTES / copies), feed, reading->finders);
}

void reading_clear(Reading *reading)
{
    capture_clear(&reading->out);
    capture_clear(&reading->err);
    for (int i = 0; i < PATTERN_COUNT; i++)
        finder_clear(&reading->finders[i]);
}

/* Some patterns, such as ^$, are met by no output at all. */
static bool matched(const Reading *reading, int pattern)
{
    const Finder *finder = &reading->finders[pattern];
    return finder->found ||
           (finder->regex && !reading->out.window->len && !reading->err.window->len &&
            g_regex_match(finder->regex, "", 0, NULL));
}

static bool read_metric(const Reading *reading, LoadResult *result, GError **error)
{
    const Finder *finder = &reading->finders[PATTERN_METRIC];
    const char *text = finder_last(finder);
    if (!text)
        return fail(error, "its output has no match for the metric '%s'",
                    reading->rules->workload->metric.match);
    EACH (const char, other, finder->found)
        result->tests += !g_str_equal(other, text);
    if (!parse_printed_number(text, &result->rate, error))
        return false;
    result->resolution = printed_resolution(text, result->rate);
    return result->rate > 0 ||
           fail(error, "its metric is %s, and only positive numbers have a ratio", text);
}

bool reading_judge(const Reading *reading, LoadResult *result, GError **error)
{
    const OutputRules *rules = reading->rules;
    *result = (LoadResult){NAN, NAN, NAN, 1, 0};
    if (rules->workload->expect && !matched(reading, PATTERN_EXPECT))
        return fail(error, "its output lacks the expected '%s'", rules->workload->expect);
    if (matched(reading, PATTERN_REJECT)) {
        const char *line = finder_last(&reading->finders[PATTERN_REJECT]);
        return fail(error, "its output has the rejected '%s', in: %s", rules->workload->reject,
                    line ? line : "");
    }
    if (rules->generator)
        return loadgen_result(rules->generator, reading->finders, result, error);
    return !rules->workload->metric.match || read_metric(reading, result, error);
}

char *reading_quote(const Reading *reading, const char *problem)
{
    const GString *out = reading->out.window, *err = reading->err.window;
    g_autofree char *with_out = quote_output(problem, out->str, out->len);
    return quote_output(with_out, err->str, err->len);
}
