#include "import/readers.h"

#include <math.h>

static bool recognise(json_t *root)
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

static bool read_result(Set *set, const json_t *result, GError **error)
{
    const json_t *times = json_object_get(result, "times"),
                 *codes = json_object_get(result, "exit_codes"), *time = NULL;
    if (!json_array_size(times)) {
        input_note(set->input, "skipped",
                   "'%s' has no list of times, so its mean counts as one value.", set->key.subject);
        return set_summarise(set, (Quantity){.value = json_get_number(result, "mean"), .unit = "s"},
                             (Quantity){.value = NAN}, 1, 0, error);
    }
    size_t index = 0, failed = 0;
    json_array_foreach (times, index, time) {
        const json_t *code = json_array_get(codes, index);
        bool bad = code && (!json_is_number(code) || json_number_value(code) != 0);
        failed += bad;
        if (!json_is_number(time))
            return input_fail(set->input, 0, error, "a time of '%s' is not a number",
                              set->key.subject);
        if (!set_add(set, bad ? (double)NAN : json_number_value(time), "s", 0, error))
            return false;
    }
    if (failed)
        input_note(set->input, "failed-runs",
                   "%zu of %zu runs of '%s' did not exit with 0, and are left out.", failed, index,
                   set->key.subject);
    return true;
}

static bool read_results(Input *input, json_t *root, GError **error)
{
    Arena *arena = input->dataset->arena;
    const json_t *results = json_object_get(root, "results");
    size_t index = 0, stride = commands_per_value(results);
    json_t *result = NULL;
    json_array_foreach (results, index, result) {
        SetKey key = {.subject = json_get_text(result, "command"), .metric = "time"};
        if (!key.subject)
            return input_fail(input, 0, error, "result %zu has no command", index + 1);
        if (stride) {
            key.subject = arena_take_text(
                arena, template_of(json_array_get(results, index % stride),
                                   json_array_get(results, json_array_size(results) - stride +
                                                               index % stride)));
            key.params = params_from_json(arena, json_object_get(result, "parameters"));
        }
        const char *command = key.subject;
        Set *set = input_set(input, key, 0);
        for (int copy = 2; set->unit; copy++) {
            key.subject = arena_printf(arena, "%s (%d)", command, copy);
            set = input_set(input, key, 0);
        }
        set->defers_to_file = true;
        if (!read_result(set, result, error))
            return false;
    }
    return true;
}

const JsonReader hyperfine_format = {recognise, read_results};
