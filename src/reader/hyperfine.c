#include "reader/scan.h"

#include <math.h>

static bool knows_json(json_t *root)
{
    return json_get_text(json_array_get(json_object_get(root, "results"), 0), "command");
}

/* With several commands for each value of the parameters, the nth is the same variant throughout.
 * Returns how many there are, or 0 if the results do not divide that way. */
static size_t commands_per_value(const json_t *results)
{
    size_t count = 0, total = json_array_size(results);
    const json_t *first = json_object_get(json_array_get(results, 0), "parameters");
    while (count < total &&
           json_equal(json_object_get(json_array_get(results, count), "parameters"), first))
        count++;
    return count > 1 && count < total && total % count == 0 ? count : 0;
}

/* The command as it was typed: where the first and last values make it differ, the parameter. */
static char *template_of(json_t *first, json_t *last)
{
    const char *text = json_get_text(first, "command"), *other = json_get_text(last, "command");
    GString *template = g_string_new(NULL);
    while (text && other && *text) {
        const char *name = NULL, *found = NULL;
        json_t *value = NULL;
        json_object_foreach (json_object_get(first, "parameters"), name, value) {
            const char *here = json_string_value(value),
                       *there = json_get_text(json_object_get(last, "parameters"), name);
            if (!found && here && there && *here && !g_str_equal(here, there) &&
                g_str_has_prefix(text, here) && g_str_has_prefix(other, there)) {
                found = name;
                text += strlen(here);
                other += strlen(there);
            }
        }
        if (found) {
            g_string_append_printf(template, "{%s}", found);
        } else {
            g_string_append_c(template, *text++);
            other += *other != '\0';
        }
    }
    return g_string_free(template, false);
}

static void read_times(Scan *scan, ToolResult *result, const json_t *entry)
{
    const json_t *times = json_object_get(entry, "times"),
                 *codes = json_object_get(entry, "exit_codes"), *time = NULL;
    if (!json_array_size(times)) {
        result->values[METRIC_OWN] = json_get_number(entry, "mean");
        result->runs = 1;
        scan_emit(scan, result);
    }
    size_t index = 0;
    json_array_foreach (times, index, time) {
        const json_t *code = json_array_get(codes, index);
        if (!json_is_number(time))
            scan_fail(scan, scan->from, "a time of '%s' is not a number", result->test);
        result->failure = code && (!json_is_number(code) || json_number_value(code) != 0)
                              ? "it did not exit with 0"
                              : NULL;
        result->values[METRIC_OWN] = json_number_value(time);
        scan_emit(scan, result);
    }
}

static void read_json(Scan *scan, json_t *root)
{
    g_autoptr(GHashTable) seen = table_new();
    const json_t *entries = json_object_get(root, "results");
    size_t index = 0, stride = commands_per_value(entries);
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        ToolResult result = scan_result(scan, scan->from, scan->to);
        const char *command = json_get_text(entry, "command");
        if (!command) {
            scan_fail(scan, scan->from, "result %zu has no command", index + 1);
            return;
        }
        if (stride) {
            command = arena_take_text(
                scan->arena, template_of(json_array_get(entries, index % stride),
                                         json_array_get(entries, json_array_size(entries) - stride +
                                                                     index % stride)));
            result.settings = params_from_json(scan->arena, json_object_get(entry, "parameters"));
        }
        if (stride && index % stride == 0)
            g_hash_table_remove_all(seen);
        result.test = scan_distinct(scan, seen, command);
        read_times(scan, &result, entry);
    }
}

const ToolReader hyperfine_reader = {
    .name = "hyperfine",
    .metric = "time",
    .unit = "s",
    .tests = TESTS_ARE_COMMANDS,
    .patterns = PATTERNS(
        "Benchmark #?\\d+: (?<test>.+)",
        "Time \\((mean|abs) [^)]+\\): +(?<value>" DURATION ")( \\S+ +(?<sd>" DURATION "))?",
        "Range \\(.* (?<runs>\\d+) runs",
        "(?<failure>Warning: Ignoring non-zero exit code|Error: Command terminated with)"),
    .knows_json = knows_json,
    .read_json = read_json,
    .chatter = "Summary|Relative speed comparison|Warning: .*",
};
