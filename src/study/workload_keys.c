#include "study/workload_keys.h"

#include "base/digest.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "model/judge.h"
#include "study/process_keys.h"

static bool read_sweep(const Reader *reader, const Entry *entry, Sweep *sweep, GError **error)
{
    Arena *arena = reader->study->arena;
    if (!is_variable_name(entry->name) || g_strv_contains(reserved_variables, entry->name))
        return node_fail(entry->key, error,
                         "'%s' cannot name a parameter: use letters, digits and _, and none of "
                         "buildoff's own variables",
                         entry->name);
    *sweep = (Sweep){arena_text(arena, entry->name), arena_list(arena)};
    NodeList *items = node_texts(reader, entry->value, error);
    if (!items)
        return false;
    if (!items->len || entry->value->kind == NODE_NOTHING)
        return node_fail(entry->value, error, "the parameter '%s' has no values", entry->name);
    g_autoptr(GHashTable) seen = table_new();
    EACH (const Node, item, items) {
        if (!g_hash_table_insert(seen, g_strdup(item->text), NULL))
            return node_fail(item, error, "the value '%s' is listed twice", item->text);
        list_add(sweep->values, arena_text(arena, item->text));
    }
    return true;
}

static bool read_params(const Reader *reader, const Node *node, void *place, GError **error)
{
    if (!expect_map(node, "params", error))
        return false;
    uint64_t combinations = 1;
    EACH (const Entry, entry, node->entries) {
        Sweep *sweep = arena_make(reader->study->arena, Sweep);
        if (!read_sweep(reader, entry, sweep, error))
            return false;
        list_add(*(SweepList **)place, sweep);
        combinations *= sweep->values->len;
        if (combinations > MAX_COMBINATIONS)
            return node_fail(entry->key, error,
                             "more than the limit of %d combinations of parameters",
                             MAX_COMBINATIONS);
    }
    return true;
}

static bool read_better(const Reader *reader, const Node *node, void *place, GError **error)
{
    static const char *const directions[] = {"higher", "lower", NULL};
    int index = index_of(directions, node->text);
    *(Choice *)place = index == 0 ? YES : NO;
    return index >= 0 || node_fail(node, error, "better must be higher or lower");
}

static bool read_match(const Reader *reader, const Node *node, void *place, GError **error)
{
    Metric *metric = place;
    if (!read_pattern(reader, node, &metric->match, error))
        return false;
    g_autoptr(GRegex) regex = regex_compile(node->text, NULL);
    int groups = g_regex_get_capture_count(regex);
    metric->match_has_cases = g_regex_get_string_number(regex, "case") > 0;
    if (metric->match_has_cases)
        return g_regex_get_string_number(regex, "value") > 0 ||
               node_fail(
                   node, error,
                   "beside the group 'case', the pattern needs (?<value>...) around the number");
    return groups == 1 ||
           node_fail(node, error,
                     "the pattern needs exactly one capture group, around the number, and has %d; "
                     "for a suite, name two groups 'case' and 'value'",
                     groups);
}

static const StudyKey metric_fields[] = {
    {"match", read_match, 0},
    {"operations", read_text, offsetof(Metric, operations)},
    {"name", read_text, offsetof(Metric, name)},
    {"unit", read_words, offsetof(Metric, unit)},
    {"better", read_better, offsetof(Metric, higher_is_better)},
    {0},
};

static bool read_named_metric(const Reader *reader, const Node *node, Metric *metric,
                              GError **error)
{
    g_autoptr(Strings) names = TEXTS_OF(reader->tools, tool);
    list_insert(names, 0, g_strdup("time"));
    if (!expect_name(node, names, "metric", error))
        return false;
    const Metric *known = FIND(reader->tools, tool, node->text);
    if (known)
        *metric = *known;
    return true;
}

static bool read_metric(const Reader *reader, const Node *node, void *place, GError **error)
{
    Metric *metric = place;
    if (node->kind != NODE_MAP)
        return read_named_metric(reader, node, metric, error);
    *metric = (Metric){0};
    if (!read_fields(reader, node, metric_fields, "a metric", metric, error))
        return false;
    if (!metric->match == !metric->operations)
        return node_fail(node, error, "a metric needs either 'match' or 'operations'");
    metric->kind = metric->match ? BY_MATCH : BY_OPERATIONS;
    if (!metric->unit)
        metric->unit = metric->match ? "" : "op/s";
    if (!metric->name)
        metric->name = metric->match ? "value" : "operations";
    if (metric->higher_is_better == UNSET && (metric->operations || unit_is_rate(metric->unit)))
        metric->higher_is_better = YES;
    if (metric->higher_is_better != UNSET || unit_is_cost(metric->unit))
        return true;
    if (!*metric->unit)
        return node_fail(node, error,
                         "this metric needs a unit such as 'unit: ms', or else 'better: higher' "
                         "or 'better: lower'");
    return node_fail(node, error,
                     "buildoff does not know whether more '%s' is better; add 'better: higher' or "
                     "'better: lower'",
                     metric->unit);
}

static bool read_input(const Reader *reader, const Node *node, void *place, GError **error)
{
    bool varies = node->text && strchr(node->text, '$');
    return (varies ? read_text : read_path)(reader, node, place, error);
}

static bool read_setup_params(const Reader *reader, const Node *node, void *place, GError **error)
{
    *(Strings **)place = arena_list(reader->study->arena);
    return read_texts(reader, node, place, error);
}

/* `node` may be NULL. */
static bool check_names(const Reader *reader, const Node *node, const Strings *names,
                        const char *what, GError **error)
{
    if (!node)
        return true;
    const NodeList *items = node_texts(reader, node, error);
    EACH (const Node, item, items)
        if (!expect_name(item, names, what, error))
            return false;
    return true;
}

static const StudyKey workload_fields[] = {
    {"run", NULL, 0},
    {"setup", NULL, 0},
    {"prepare", NULL, 0},
    {"copies", read_text, offsetof(Workload, copies)},
    {"params", read_params, offsetof(Workload, sweeps)},
    {"setup_params", read_setup_params, offsetof(Workload, setup_params)},
    {"metric", read_metric, offsetof(Workload, metric)},
    {"judge", read_texts, offsetof(Workload, judge)},
    {"expect", read_pattern, offsetof(Workload, expect)},
    {"reject", read_pattern, offsetof(Workload, reject)},
    {"same_output", read_choice, offsetof(Workload, same_output)},
    {"server", NULL, 0},
    {"services", NULL, 0},
    {"reset", NULL, 0},
    {"pin", NULL, 0},
    {"user", read_text, offsetof(Workload, user)},
    {"timeout", read_duration, offsetof(Workload, timeout)},
    {"input", read_input, offsetof(Workload, input)},
    {"measure", read_choice, offsetof(Workload, measure)},
    {"like", NULL, 0},
    {0},
};

bool read_workload(const Reader *reader, const Entry *entry, GError **error)
{
    Workload *workload = study_add_workload(reader->study, entry->name);
    if (!read_fields(reader, entry->value, workload_fields, "a workload", workload, error) ||
        !read_processes(reader, entry, workload, error))
        return false;

    g_autoptr(Strings) params = TEXTS_OF(workload->sweeps, name),
                       metrics = judge_choices(workload->metric.name);
    if (!check_names(reader, workload->setup_params ? node_get(entry->value, "setup_params") : NULL,
                     params, "parameter", error) ||
        !check_names(reader, workload->judge->len ? node_get(entry->value, "judge") : NULL, metrics,
                     "metric", error))
        return false;

    /* Parameter values are left out, so that adding one keeps the samples of the others. */
    static const char *const unhashed[] = {"measure", "like", "params", "judge", NULL};
    g_autoptr(GChecksum) digest = digest_new();
    for (const StudyKey *field = workload_fields; field->name; field++) {
        const Node *value = node_get(entry->value, field->name);
        if (value && !g_strv_contains(unhashed, field->name)) {
            digest_text(digest, field->name);
            node_digest(value, digest);
        }
    }
    /* Samples that were taken while a server's data was never put back are of another workload. */
    if (workload->services->len)
        digest_text(digest, reset_names[workload->reset]);
    workload->definition = arena_take_text(reader->study->arena, digest_key(digest));
    return true;
}
