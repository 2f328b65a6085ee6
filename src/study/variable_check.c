#include "study/variable_check.h"

#include "base/units.h"
#include "base/words.h"
#include "process/command.h"
#include "study/process_keys.h"

static GHashTable *stand_in_variables(bool for_workload)
{
    GHashTable *variables = environment_for_steps();

    for (const char *const *name = reserved_variables; *name; name++)
        if (for_workload || (!g_str_equal(*name, "DATA") && !g_str_equal(*name, "PORT")))
            table_set(variables, *name, "1");
    return variables;
}

static void add_variant_variables(const Variant *variant, GHashTable *variables)
{
    g_autoptr(Strings) names = table_sorted_keys(variant->run.env);
    EACH (const char, name, names)
        table_set(variables, name, "1");
}

static bool check_words(const Node *node, GHashTable *variables, GError **error)
{
    if (!node || node->kind != NODE_TEXT)
        return true;
    g_autoptr(Strings) words = words_split(node->text, variables, error);
    return words || node_blame(node, error);
}

static bool check_command(const Node *node, GHashTable *variables, GError **error)
{
    return (node && node->text && words_need_shell(node->text)) ||
           check_words(node, variables, error);
}

static bool check_count(const Node *node, GHashTable *variables, int64_t most, GError **error)
{
    if (!node || node->kind != NODE_TEXT)
        return true;
    g_autofree char *text = words_substitute(node->text, variables, error);
    int64_t count = 0;
    return (text && parse_integer(text, 1, most, &count, error)) || node_blame(node, error);
}

static bool check_variant(const Variant *variant, const Node *keys, GError **error)
{
    g_autoptr(GHashTable) variables = stand_in_variables(false);
    add_variant_variables(variant, variables);
    return check_words(node_get(keys, "flags"), variables, error) &&
           check_words(node_get(keys, "ldflags"), variables, error);
}

static bool check_commands(const Workload *workload, const Node *keys, GHashTable *variables,
                           GError **error)
{
    EACH (const ProcessSpec, service, workload->services) {
        const Node *own = service_keys(keys, service);
        if (!check_command(node_get(own, "start"), variables, error) ||
            !check_count(node_get(node_get(own, "ready"), "port"), variables, UINT16_MAX, error))
            return false;
    }
    return check_command(node_get(keys, "run"), variables, error) &&
           check_count(node_get(keys, "copies"), variables, MAX_COPIES, error) &&
           check_count(node_get(node_get(keys, "metric"), "operations"), variables, INT64_MAX,
                       error);
}

/* Every combination of parameters is tried with one variant's `vars`, and every variant's `vars`
 * with one combination. All pairs could be ten million. */
static bool check_workload(const Study *study, const Workload *workload, const Node *keys,
                           GError **error)
{
    g_autoptr(GHashTable) variables = stand_in_variables(true);
    for (const char *const *name = build_folder_variables; !study->build && *name; name++)
        g_hash_table_remove(variables, *name);
    EACH (const ProcessSpec, service, workload->services) {
        table_set(variables, service->port_variable, "1");
        table_set(variables, service->data_variable, "1");
    }
    EACH (const Variant, variant, study->variants) {
        add_variant_variables(variant, variables);
        table_set_all(variables, variant->run.vars);
    }
    g_autoptr(Arena) arena = arena_new();
    ParamsList *combinations = params_combine(arena, workload->sweeps);
    EACH (const Params, params, combinations) {
        params_export(params, variables);
        if (!check_commands(workload, keys, variables, error))
            return false;
    }
    EACH (const Variant, variant, study->variants) {
        table_set_all(variables, variant->run.vars);
        if (g_hash_table_size(variant->run.vars) &&
            !check_commands(workload, keys, variables, error))
            return false;
    }
    return true;
}

bool check_variables(const Study *study, const EntryList *variants, const EntryList *workloads,
                     GError **error)
{
    EACH (const Entry, entry, variants)
        if (!check_variant(AT(study->variants, entry_index), entry->value, error))
            return false;
    EACH (const Entry, entry, workloads)
        if (!check_workload(study, AT(study->workloads, entry_index), entry->value, error))
            return false;
    return true;
}
