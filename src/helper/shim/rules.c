#include "helper/shim/rules.h"

#include <stdlib.h>
#include <string.h>

Rules rules_load(const char *called_as)
{
    Rules rules = {0};
    rules.records = read_file(
        format_text("%.*s" SHIM_RULES, (int)(base_name(called_as) - called_as), called_as),
        &rules.size);
    if (!rules.records)
        die("%s belongs to a build that is gone", called_as);
    return rules;
}

/* The value of `kind` that follows `previous`, or the first one for NULL. */
static const char *next_value(const Rules *rules, RuleKind kind, const char *previous)
{
    const char *record = previous ? previous + strlen(previous) + 1 : rules->records;
    for (; record < rules->records + rules->size; record += strlen(record) + 1)
        if (record[0] == (char)kind)
            return record + 1;
    return NULL;
}

const char *rules_get(const Rules *rules, RuleKind kind)
{
    return next_value(rules, kind, NULL);
}

const char *rules_lookup(const Rules *rules, RuleKind kind, const char *name)
{
    for (const char *value = NULL; (value = next_value(rules, kind, value));)
        if (has_prefix(value, name) && value[strlen(name)] == '=')
            return value + strlen(name) + 1;
    return NULL;
}

void rules_append_all(const Rules *rules, RuleKind kind, List *list)
{
    for (const char *value = NULL; (value = next_value(rules, kind, value));)
        list_add(list, value);
}

const char *rules_path(const Rules *rules, const char *name)
{
    return format_text("%s/%s", rules_get(rules, RULE_RECORDS), name);
}

void rules_log(const Rules *rules, LogEvent event, const char *text)
{
    char *record = format_text("%c%s", event, text);
    append_to_file(rules_path(rules, BUILD_EVENTS), record, strlen(record) + 1);
    free(record);
}
