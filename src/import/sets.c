#include "import/sets.h"

#include <math.h>

/* Far beyond real data, and small enough for reports of every pair. */
enum { MAX_SETS = 50000 };

bool input_fail(const Input *input, int line, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return line > 0 ? fail(error, "%s:%d: %s", input->path, line, message)
                    : fail(error, "%s: %s", input->path, message);
}

bool input_past_limit(const Input *input, int line, int limit, const char *things, GError **error)
{
    input_fail(input, line, error, "more than the limit of %d %s", limit, things);
    if (error)
        (*error)->code = ERROR_PAST_LIMIT;
    return false;
}

bool input_may_hold(const Input *input, guint sets, int line, GError **error)
{
    return sets <= MAX_SETS || input_past_limit(input, line, MAX_SETS, "series of values", error);
}

void input_note(const Input *input, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    notes_add(input->dataset->arena, input->dataset->notes, kind, "%s: %s", input->path, message);
}

Set *input_set(Input *input, SetKey key, int line)
{
    Arena *arena = input->dataset->arena;
    g_autoptr(GString) identity = g_string_sized_new(256);
    const char *const texts[] = {key.variant, key.workload, key.subject, key.metric,
                                 key.tool ? key.tool->name : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_c(g_string_append(identity, texts[i] ? texts[i] : "\r"), '\n');
    for (guint i = 0; key.params && i < key.params->len; i++)
        g_string_append_c(g_string_append(identity, AT(key.params, i)->value), '\n');
    Set *set = g_hash_table_lookup(input->index, identity->str);
    if (set)
        return set;
    set = arena_make(arena, Set);
    *set = (Set){.key = {arena_text(arena, key.variant), arena_text(arena, key.workload),
                         arena_text(arena, key.subject), arena_list(arena),
                         arena_text(arena, key.metric), key.tool},
                 .input = input,
                 .line = line,
                 .column.values = arena_array(arena, sizeof(double))};
    for (guint i = 0; key.params && i < key.params->len; i++) {
        const Param *param = AT(key.params, i);
        params_add(arena, set->key.params, param->name, param->value);
    }
    table_put(input->index, arena_text(arena, identity->str), set);
    list_add(input->sets, set);
    return set;
}

bool set_has_unit(const Set *set)
{
    return set->unit && *set->unit && !g_str_equal(set->unit, "%");
}

static bool convert(Set *set, double *value, const char *unit, int line, GError **error)
{
    if (!input_may_hold(set->input, set->input->sets->len, line, error))
        return false;
    if (*value < 0 || *value > 1e100)
        return input_fail(set->input, line, error,
                          "%g has no ratio: values must lie between 0 and 1e100", *value);
    if (!set->unit)
        set->unit = arena_text(set->input->dataset->arena, unit);
    double factor = unit_factor(unit, set->unit);
    *value *= factor;
    return factor > 0 ||
           input_fail(set->input, line, error,
                      "this value is in %s, and those before it in %s; give each its unit",
                      *unit ? unit : "no unit", *set->unit ? set->unit : "no unit");
}

bool set_add(Set *set, double value, const char *unit, int line, GError **error)
{
    bool paired = set->input->options->paired;
    if (set->column.count)
        return input_fail(set->input, line, error,
                          "values cannot be added to a summary of the same thing");
    if (paired && value == 0 && !set->secondary)
        return input_fail(set->input, line, error, "--paired needs values above 0");
    if (!isnan(value) && !convert(set, &value, unit, line, error))
        return false;
    if (paired || !isnan(value))
        g_array_append_val(set->column.values, value);
    return true;
}

bool set_summarise(Set *set, Quantity mean, Quantity sd, double count, int line, GError **error)
{
    double factor = sd.unit && *sd.unit ? unit_factor(sd.unit, mean.unit) : 1;
    if (factor <= 0)
        return input_fail(set->input, line, error, "the SD is in %s, and the mean is not", sd.unit);
    if (set->column.count || set->column.values->len)
        return input_fail(set->input, line, error,
                          "this is a second summary of the same thing; if a column tells them "
                          "apart, name it with --by");
    if (!(count >= 1 && count < 1e9 && count == floor(count)) || isnan(mean.value) || sd.value < 0)
        return input_fail(set->input, line, error,
                          "a summary needs a mean, an SD that is not negative, and a whole n");
    set->column.count = (size_t)count;
    set->column.mean = mean.value;
    set->column.sd = count > 1 ? sd.value * factor : (double)NAN;
    return convert(set, &set->column.mean, mean.unit, line, error);
}
