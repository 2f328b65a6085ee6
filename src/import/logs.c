/* Gathers the results of tools into sets, with any number of runs in a file. Until naming.c has
 * seen all files, a set's key holds its labels, its test and all of its settings. */
#include "import/readers.h"

#include "base/text.h"
#include "import/labels.h"
#include "import/mail.h"
#include "reader/reader.h"

#include <math.h>

/* Runs that were held at rates this close had the same setting. */
#define SAME_RATE 1.15

enum { LISTED_LINES = 6, MAX_FAILURE_NOTES = 20, MOST_RESULTS_IN_MAIL = 1000 };

typedef struct {
    Input *input;
    Arena *arena;
    const ToolReader *tool; /* of the last result */
    GRegex *chatter;
    Labels labels;
    const char *read_to; /* the end of the last result */
    char *rest;
    const char *counted_to;
    int line;       /* there */
    Strings *lines; /* the first few that gave a result of this tool */
    int last_line;
    guint results, failures;
} Log;

static int line_at(Log *log, const char *place)
{
    for (const char *end; place > log->counted_to &&
                          (end = memchr(log->counted_to, '\n', (size_t)(place - log->counted_to)));
         log->line++)
        log->counted_to = end + 1;
    for (; log->counted_to > place; log->counted_to--)
        log->line -= log->counted_to[-1] == '\n';
    return log->line;
}

static void end_tool(Log *log)
{
    if (!log->results)
        return;
    g_autofree char *list = strings_join(log->lines, ", "),
                    *more = log->lines->len > LISTED_LINES
                                ? g_strdup_printf(" and on to %d", log->last_line)
                                : g_strdup("");
    input_note(log->input, "lines",
               "read as the output of %s: %u result%s, from line%s %s%s. Its other numbers are "
               "not taken as runs.",
               log->tool->name, log->results, plural(log->results), plural(log->lines->len), list,
               more);
    if (log->tool->caveat)
        input_note(log->input, "progress-lines", "%s", log->tool->caveat);
}

static void begin_tool(Log *log, const ToolReader *tool)
{
    end_tool(log);
    log->tool = tool;
    log->chatter = NULL;
    if (tool->chatter)
        log->chatter = arena_keep(
            log->arena, regex_compile(arena_printf(log->arena, "^(?:%s)$", tool->chatter), NULL),
            (GDestroyNotify)g_regex_unref);
    log->labels = (Labels){0};
    log->read_to = log->input->text;
    log->lines = arena_take_list(log->arena, strings_new());
    log->results = 0;
}

static void count_result(Log *log, int line)
{
    if ((!log->results++ || line != log->last_line) && log->lines->len <= LISTED_LINES)
        strings_addf(log->lines, "%d", line);
    log->last_line = line;
}

/* Runs at different fixed rates are different tests. */
static Params *with_rate(const Log *read, const ToolResult *result)
{
    GArray *known = read->input->fixed_rates;
    double rate = result->values[METRIC_OWN];
    guint i = 0;
    while (i < known->len && fabs(log(rate / DOUBLES(known)[i])) > log(SAME_RATE))
        i++;
    if (i == known->len)
        g_array_append_val(known, rate);
    Params *settings = arena_list(read->arena);
    if (result->settings)
        list_extend(settings, result->settings);
    params_add(read->arena, settings, "rate", arena_printf(read->arena, "%.0f", DOUBLES(known)[i]));
    return settings;
}

static Set *set_for(const Log *log, const ToolResult *result, const char *metric, int line)
{
    Set *set = input_set(log->input,
                         (SetKey){.variant = log->labels.outer,
                                  .workload = log->labels.inner,
                                  .subject = result->test,
                                  .params = result->settings,
                                  .metric = metric,
                                  .tool = result->tool},
                         line);
    set->defers_to_file = true;
    return set;
}

/* A mean with its SD stands for its runs. Of several such means, each counts as one value. */
static bool add_own(const Log *log, Set *set, const ToolResult *result, int line, GError **error)
{
    double value = result->values[METRIC_OWN];
    if (set->column.count) {
        set->column.count = 0;
        g_array_append_val(set->column.values, set->column.mean);
    }
    if (!(result->runs >= 1) || set->column.values->len || log->input->options->paired)
        return set_add(set, value, result->unit, line, error);
    if (result->runs == 1 && isnan(result->sd))
        input_note(log->input, "skipped",
                   "'%s' has no list of times, so its mean counts as one value.", result->test);
    return set_summarise(set, (Quantity){.value = value, .unit = result->unit},
                         (Quantity){.value = result->sd}, result->runs, line, error);
}

static bool add_others(const Log *log, const ToolResult *result, int line, GError **error)
{
    const ImportOptions *options = log->input->options;
    for (MetricId metric = METRIC_OWN + 1; metric < METRIC_COUNT; metric++) {
        const MetricInfo *info = &metric_info[metric];
        double value = result->values[metric];
        if (metric == METRIC_CPU_TIME && isnan(value))
            value = result->values[METRIC_USER_TIME] + result->values[METRIC_SYSTEM_TIME];
        if (isnan(value) || !(info->reported || strings_have(options->judged, info->name)))
            continue;
        Set *set = set_for(log, result, info->name, line);
        set->secondary = !(result->fixed_rate && metric == METRIC_LATENCY);
        set->is_cost = true;
        if (!set_add(set, value, info->unit, line, error))
            return false;
    }
    return true;
}

static bool take_failure(Log *log, const ToolResult *result, int line, GError **error)
{
    if (!result->test)
        return input_fail(log->input, line, error,
                          "a run of %s had failures, so its result cannot be trusted: %s\nTake "
                          "that run out of the file.",
                          result->tool->name, result->failure);
    if (++log->failures <= MAX_FAILURE_NOTES)
        input_note(log->input, "failed-runs", "a run of '%s' is left out, on line %d: %s.",
                   result->test, line, result->failure);
    return !log->input->options->paired ||
           set_add(set_for(log, result, result->metric, line), NAN, "", line, error);
}

static bool take_fixed_rate(Log *log, ToolResult result, int line, GError **error)
{
    if (isnan(result.values[METRIC_LATENCY]))
        return input_fail(log->input, line, error,
                          "this run of %s was held at its rate, which says nothing of speed, and "
                          "has no latency to compare",
                          result.tool->name);
    input_note(log->input, "fixed-rate",
               "%s was held at a fixed rate, so its latency is compared, and not its rate.",
               result.tool->name);
    result.settings = with_rate(log, &result);
    return add_others(log, &result, line, error);
}

static void blank_result(const Log *log, const ToolResult *result)
{
    const char *text = log->input->text;
    char *from = log->rest + (result->from - text), *to = log->rest + (result->to - text);
    /* Back to a blank line; and once more, if a label stands alone over that. */
    char *start = g_strrstr_len(log->rest, from - log->rest, "\n\n"), *end = strstr(to, "\n\n");
    char *above = start ? memrchr(log->rest, '\n', (size_t)(start - log->rest)) : NULL;
    if (start && start > log->rest && start[-1] == ':')
        start = above;
    mail_blank(start ? start : log->rest, end ? end : strchr(to, 0));
}

static bool take_result(const ToolResult *result, void *data, GError **error)
{
    Log *log = data;
    if (result->tool != log->tool)
        begin_tool(log, result->tool);
    labels_update(&log->labels, log->arena, log->read_to, result->from, log->chatter,
                  result->tool->tests == TESTS_ARE_SUBJECTS);
    log->labels.follows_result = true;
    log->read_to = MAX(log->read_to, result->to + strcspn(result->to, "\n"));
    if (log->rest && log->results < MOST_RESULTS_IN_MAIL)
        blank_result(log, result);
    int line = line_at(log, result->at);
    if (result->failure)
        return take_failure(log, result, line, error);
    if (isnan(result->values[METRIC_OWN]))
        return input_fail(log->input, line, error, "this result of %s is not a number",
                          result->tool->name);
    if (!result->secondary)
        count_result(log, line);
    if (result->fixed_rate)
        return take_fixed_rate(log, *result, line, error);
    Set *set = set_for(log, result, result->metric, line);
    set->secondary = result->secondary;
    set->higher_is_better = result->higher_is_better;
    return add_own(log, set, result, line, error) && add_others(log, result, line, error);
}

bool read_logs(Input *input, bool *found, char *rest, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Log log = {.input = input, .arena = arena, .rest = rest, .counted_to = input->text, .line = 1};
    const char *place = NULL;
    g_autoptr(GError) problem = NULL;
    if (!reader_read(NULL, input->text, take_result, &log, &place, &problem))
        return place ? input_fail(input, line_at(&log, place), error, "%s", problem->message)
                     : pass_on(error, &problem);
    end_tool(&log);
    if (log.failures > MAX_FAILURE_NOTES)
        input_note(input, "failed-runs", "%u runs in all failed or were skipped, and are left out.",
                   log.failures);
    if (rest && log.results >= MOST_RESULTS_IN_MAIL)
        *rest = '\0';
    *found = log.tool;
    return true;
}
