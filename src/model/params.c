#include "model/params.h"

const char *const reserved_variables[] = {
    "BUILD", "PREFIX", "BASELINE_BUILD", "BASELINE_PREFIX", "STUDY", "JOBS", "DATA", "PORT", NULL};
const char *const build_folder_variables[] = {"BUILD", "PREFIX", "BASELINE_BUILD",
                                              "BASELINE_PREFIX", NULL};

void params_add(Arena *arena, Params *params, const char *name, const char *value)
{
    Param *param = arena_make(arena, Param);
    *param = (Param){arena_text(arena, name), arena_text(arena, value)};
    list_add(params, param);
}

ParamsList *params_combine(Arena *arena, const SweepList *sweeps)
{
    guint total = 1;
    EACH (const Sweep, sweep, sweeps)
        total *= sweep->values->len;
    ParamsList *combinations = arena_list(arena);
    for (guint i = 0; i < total; i++) {
        Params *params = arena_list(arena);
        guint stride = total;
        EACH (const Sweep, sweep, sweeps) {
            stride /= sweep->values->len;
            params_add(arena, params, sweep->name,
                       AT(sweep->values, i / stride % sweep->values->len));
        }
        list_add(combinations, params);
    }
    return combinations;
}

void params_export(const Params *params, GHashTable *environment)
{
    EACH (const Param, param, params)
        table_set(environment, param->name, param->value);
}

char *params_label(const char *workload, const Params *params)
{
    GString *label = g_string_new(workload);
    EACH (const Param, param, params)
        g_string_append_printf(label, "%s%s=%s", param_index ? ", " : " (", param->name,
                               param->value);
    return g_string_free(g_string_append(label, params->len ? ")" : ""), false);
}

json_t *params_to_json(const Params *params)
{
    json_t *object = json_object();
    EACH (const Param, param, params)
        json_set(object, param->name, json_text(param->value));
    return object;
}

Params *params_from_json(Arena *arena, json_t *object)
{
    Params *params = arena_list(arena);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value)
        if (json_is_string(value))
            params_add(arena, params, name, json_string_value(value));
    return params;
}

char *params_paste(const char *text, const Params *params)
{
    GString *pasted = g_string_new(NULL);
    for (const char *next = text; *next;) {
        const Param *named = NULL;
        if (*next == '{' && (next == text || next[-1] != '$')) {
            g_autofree char *name = g_strndup(next + 1, strcspn(next + 1, "}"));
            named = next[1 + strlen(name)] ? FIND(params, name, name) : NULL;
        }
        g_string_append_len(pasted, named ? named->value : next, named ? -1 : 1);
        next += named ? strlen(named->name) + 2 : 1;
    }
    return g_string_free(pasted, false);
}
