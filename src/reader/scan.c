#include "reader/scan.h"

#include <math.h>

ToolResult scan_result(const Scan *scan, const char *from, const char *to)
{
    ToolResult result = {.tool = scan->tool,
                         .metric = scan->tool->metric,
                         .unit = scan->tool->unit,
                         .sd = NAN,
                         .runs = NAN,
                         .from = from,
                         .at = from,
                         .to = to};
    for (int i = 0; i < METRIC_COUNT; i++)
        result.values[i] = NAN;
    return result;
}

void scan_emit(Scan *scan, const ToolResult *result)
{
    if (!scan->error)
        scan->sink(result, scan->data, &scan->error);
}

void scan_fail(Scan *scan, const char *place, const char *format, ...)
{
    if (scan->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    scan->error = g_error_new_valist(BUILDOFF_ERROR, ERROR_GENERAL, format, arguments);
    va_end(arguments);
    scan->place = place;
}

const char *scan_line(const Scan *scan, const char **rest, GString *line)
{
    const char *start = *rest;
    if (!*start || scan->error)
        return NULL;
    size_t length = strcspn(start, "\n");
    *rest = start + length + (start[length] == '\n');
    while (length && g_ascii_isspace(start[length - 1]))
        length--;
    g_string_append_len(g_string_truncate(line, 0), start, (gssize)length);
    return start;
}

const char *scan_distinct(const Scan *scan, GHashTable *seen, const char *name)
{
    int copy = table_count(seen, name);
    return copy > 1 ? arena_printf(scan->arena, "%s (%d)", name, copy) : name;
}

char *tool_numbered_name(const char *name, int number)
{
    return number > 1 ? g_strdup_printf("%s #%d", name, number) : g_strdup(name);
}

size_t tool_name_length(const char *numbered)
{
    size_t length = strlen(numbered);
    for (const char *mark; (mark = g_strrstr_len(numbered, (gssize)length, " #"));) {
        size_t digits = strspn(mark + 2, G_CSET_DIGITS);
        if (!digits || mark + 2 + digits != numbered + length)
            break;
        length = (size_t)(mark - numbered);
    }
    return length;
}

const char *scan_numbered(const Scan *scan, const char *name, int number)
{
    return number > 1 ? arena_take_text(scan->arena, tool_numbered_name(name, number)) : name;
}
