#include "measure/outcome.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

enum { LONGEST_TEXT = 1000 };

Outcome outcome_new(void)
{
    Outcome outcome = {.tests = 1,
                       .rate = NAN,
                       .cases = list_new_owning(g_free),
                       .by_name = g_hash_table_new(NULL, NULL),
                       .sequence = list_new(),
                       .numbers = g_array_new(false, false, sizeof(double))};
    for (int i = 0; i < METRIC_COUNT; i++)
        outcome.values[i] = NAN;
    return outcome;
}

void outcome_clear(Outcome *outcome)
{
    latencies_clear(&outcome->latencies);
    g_clear_pointer(&outcome->cases, list_free);
    g_clear_pointer(&outcome->by_name, g_hash_table_unref);
    g_clear_pointer(&outcome->sequence, list_free);
    g_clear_pointer(&outcome->numbers, g_array_unref);
}

static const char *intern_printable(const char *text)
{
    g_autofree char *printable = text_printable(text, (gssize)strnlen(text, LONGEST_TEXT));
    return g_intern_string(g_strstrip(g_strdelimit(printable, "\n", ' ')));
}

static Case *case_named(Outcome *outcome, const char *name)
{
    Case *found = g_hash_table_lookup(outcome->by_name, name);
    if (!found) {
        found = g_memdup2(&(Case){.name = name}, sizeof(Case));
        table_put(outcome->by_name, name, found);
        list_add(outcome->cases, found);
    }
    return found;
}

static void add_values(Case *target, const double *values, int results)
{
    for (int i = 0; i < METRIC_COUNT; i++)
        target->sums[i] += values[i];
    target->results += results;
}

static bool add_to_case(Outcome *outcome, const char *name, const double *values,
                        const char *failure, GError **error)
{
    Case *target = case_named(outcome, intern_printable(name));
    list_add(outcome->sequence, target->name);
    if (!failure && !(values[METRIC_OWN] > 0))
        failure = "its result is not above 0, and so has no ratio";
    g_array_append_val(outcome->numbers, ((double){failure ? (double)NAN : values[METRIC_OWN]}));
    if (failure)
        target->failure = intern_printable(failure);
    else
        add_values(target, values, 1);
    return outcome->cases->len <= MAX_CASES ||
           fail(error, "it has more than the limit of %d benchmarks", MAX_CASES);
}

static bool has_valid_case(const Outcome *outcome, GError **error)
{
    EACH (const Case, each, outcome->cases)
        if (!each->failure)
            return true;
    return fail(error, "none of its benchmarks gave a result; %s: %s", AT(outcome->cases, 0)->name,
                AT(outcome->cases, 0)->failure);
}

typedef struct {
    Outcome *outcome;
    bool held;
    Case whole;
    double seconds_per_operation; /* summed over its tests */
    GHashTable *owners;           /* from the name of each case, to its origin and its test */
} Sink;

/* "us" and "us/op" alike. */
static double seconds_in(const char *unit)
{
    g_autofree char *time = g_strndup(unit, strcspn(unit, "/"));
    return unit_seconds(time);
}

/* Two programs, or two of Go's packages, may each have a benchmark of one name. */
static char *case_name(const Sink *sink, const ToolResult *result)
{
    g_autofree char *key = g_strconcat(result->test, "\n", result->origin, NULL);
    for (int number = 1;; number++) {
        g_autofree char *name = tool_numbered_name(result->test, number);
        const char *owner = g_hash_table_lookup(sink->owners, name);
        if (!owner)
            table_set(sink->owners, name, key);
        if (!owner || g_str_equal(owner, key))
            return g_steal_pointer(&name);
    }
}

static bool take_result(const ToolResult *result, void *data, GError **error)
{
    Sink *sink = data;
    const ToolReader *tool = result->tool;
    if (result->secondary)
        return true;
    if (result->failure && (!result->test || tool->live != LIVE_CASES))
        return fail(error, "%s reported failures: %s", tool->name, result->failure);
    double values[METRIC_COUNT], rate = result->values[METRIC_OWN];
    memcpy(values, result->values, sizeof values);
    const char *failure = result->failure;
    if (!failure && seconds_in(tool->unit) > 0) {
        values[METRIC_OWN] *= seconds_in(result->unit);
        failure = seconds_in(result->unit) > 0 ? NULL : "its first number is no time";
    } else if (!failure && (sink->held || result->fixed_rate)) {
        sink->outcome->fixed_rate = true;
        values[METRIC_OWN] = values[METRIC_LATENCY];
        values[METRIC_LATENCY] = NAN;
        if (rate > 0 && isnan(values[METRIC_OWN]))
            return fail(error,
                        "%s was held at a fixed rate, which says nothing of speed, and gave no "
                        "latency: %s",
                        tool->name, tool->latency_advice);
    }
    /* The digits of a case, or of a latency, are judged by their values alone. */
    if (tool->live == LIVE_CASES || sink->outcome->fixed_rate)
        values[METRIC_RESOLUTION] = NAN;
    if (tool->live == LIVE_CASES) {
        g_autofree char *name = case_name(sink, result);
        return add_to_case(sink->outcome, name, values, failure, error);
    }
    add_values(&sink->whole, values, 1);
    latencies_add(&sink->outcome->latencies, result);
    sink->seconds_per_operation += 1 / rate;
    sink->outcome->rate =
        sink->whole.results == 1 ? rate : sink->whole.results / sink->seconds_per_operation;
    return true;
}

bool outcome_read_tool(Outcome *outcome, const ToolReader *tool, bool held, const char *text,
                       GError **error)
{
    g_autoptr(GHashTable) owners = table_new();
    Sink sink = {.outcome = outcome, .held = held, .owners = owners};
    const char *place = NULL;
    if (!reader_read(tool, text, take_result, &sink, &place, error))
        return false;
    if (outcome->cases->len)
        return has_valid_case(outcome, error);
    int tests = sink.whole.results;
    if (!tests)
        return fail_as(error, (Failure){.kind = FAILURE_NO_RESULT},
                       "its output holds no result of %s", tool->name);
    if (tests > 1 && tool->live != LIVE_COMBINED)
        return fail(error,
                    "its output holds %d results of %s; run it once, and use 'copies' for several "
                    "at a time",
                    tests, tool->name);
    outcome->tests = tests;
    for (int i = 0; i < METRIC_COUNT; i++)
        outcome->values[i] = sink.whole.sums[i] / (i == METRIC_OPERATIONS ? 1 : tests);
    if (!outcome->fixed_rate)
        outcome->values[METRIC_OWN] = outcome->rate;
    return (isfinite(outcome->rate) && outcome->rate > 0 && outcome->values[METRIC_OWN] > 0) ||
           fail(error, "%s completed no work, or too little to time", tool->name);
}

bool outcome_read_cases(Outcome *outcome, const GRegex *pattern, const char *text, GError **error)
{
    double values[METRIC_COUNT];
    memcpy(values, outcome->values, sizeof values);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch_named(match, "case"),
                        *number = g_match_info_fetch_named(match, "value");
        g_autoptr(GError) problem = NULL;
        if (!name || !*g_strstrip(name))
            return fail(error, "a match of its metric has nothing in the group 'case'");
        parse_printed_number(number ? g_strstrip(number) : "", &values[METRIC_OWN], &problem);
        if (!add_to_case(outcome, name, values, problem ? problem->message : NULL, error))
            return false;
    }
    return outcome->cases->len ? has_valid_case(outcome, error)
                               : fail_as(error, (Failure){.kind = FAILURE_NO_RESULT},
                                         "its output has no match for the metric '%s'",
                                         g_regex_get_pattern(pattern));
}

void outcome_merge_cases(Outcome *outcome, const Outcome *other)
{
    EACH (const Case, each, other->cases) {
        Case *target = case_named(outcome, each->name);
        add_values(target, each->sums, each->results);
        target->failure = each->failure ? each->failure : target->failure;
    }
    if (outcome->sequence->len)
        return;
    list_extend(outcome->sequence, other->sequence);
    g_array_append_vals(outcome->numbers, other->numbers->data, other->numbers->len);
}

/* Where a case's results lie in the sequence. */
typedef struct {
    guint lowest, highest;
    int count;
} Extremes;

static double number_at(const Outcome *outcome, guint index)
{
    return g_array_index(outcome->numbers, double, index);
}

static bool are_unlike(const Outcome *outcome, const char *name, const Extremes *places)
{
    return MAX(places->lowest, places->highest) < outcome->sequence->len &&
           AT(outcome->sequence, places->lowest) == name &&
           AT(outcome->sequence, places->highest) == name &&
           number_at(outcome, places->highest) > 2 * number_at(outcome, places->lowest);
}

const char *outcome_unlike_case(const Outcome *first, const Outcome *again)
{
    /* The first of this many results may be that of a cold start, and is left out. */
    enum { MANY = 4 };
    g_autoptr(GHashTable) found = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    EACH (const char, name, first->sequence) {
        const Case *each = g_hash_table_lookup(first->by_name, name);
        Extremes *places = g_hash_table_lookup(found, name);
        if (!places)
            table_put(found, name, places = g_new0(Extremes, 1));
        bool starts = ++places->count == 1 || (places->count == 2 && each->results >= MANY);
        if (starts || number_at(first, name_index) < number_at(first, places->lowest))
            places->lowest = name_index;
        if (starts || number_at(first, name_index) > number_at(first, places->highest))
            places->highest = name_index;
    }
    EACH (const Case, each, first->cases) {
        const Extremes *places = g_hash_table_lookup(found, each->name);
        if (places && are_unlike(first, each->name, places) &&
            are_unlike(again, each->name, places))
            return each->name;
    }
    return NULL;
}

bool outcome_has_failed_case(const Outcome *outcome)
{
    EACH (const Case, each, outcome->cases)
        if (each->failure)
            return true;
    return false;
}
