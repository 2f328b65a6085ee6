#include "study/vars_check.h"

#include "base/text.h"
#include "process/environment.h"

/* A variable that one variant sets in its `vars`, and another does not set at all. */
typedef struct {
    const Node *key; /* where it is first set */
    const char *set_by, *left_out_by;
} Partial;

static const char *first_without(const Study *study, const char *name)
{
    EACH (const Variant, variant, study->variants)
        if (!g_hash_table_contains(variant->run.vars, name) &&
            !g_hash_table_contains(variant->run.env, name))
            return variant->name;
    return NULL;
}

static const Partial *find_in_sum(const char *sum, GHashTable *partials)
{
    g_auto(GStrv) words =
        g_regex_split_simple("\\$\\{\\w+:?[-=+][^}]*\\}|\\W", sum, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++)
        if (g_hash_table_lookup(partials, *word))
            return g_hash_table_lookup(partials, *word);
    return NULL;
}

/* The first of `partials` that `text` expands as $NAME, ${NAME} or $((NAME)). Forms such as
 * ${NAME:-1} and ${NAME:+--option $NAME} say what happens without it, and so are passed over. */
static const Partial *find_expanded(const char *text, GHashTable *partials)
{
    g_autoptr(GRegex) expansion = regex_compile("\\\\.|\\$\\{\\w+:?[-=+](?:[^{}]|\\{[^{}]*\\})*\\}|"
                                                "\\$\\{?(?<name>\\w+)|\\$\\(\\((?<sum>.*?)\\)\\)",
                                                NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(expansion, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch_named(match, "name"),
                        *sum = g_match_info_fetch_named(match, "sum");
        const Partial *found = sum && *sum ? find_in_sum(sum, partials)
                               : name      ? g_hash_table_lookup(partials, name)
                                           : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* Looks at every text under `map`, but for the keys whose values are never expanded. */
static bool check_uses(const Node *map, GHashTable *partials, GError **error)
{
    static const char *const literal[] = {"params", "expect", "reject", "match", "log", NULL};
    EACH (const Entry, entry, map->entries) {
        const Node *node = entry->value;
        if (g_strv_contains(literal, entry->name))
            continue;
        const Partial *used = node->kind == NODE_TEXT ? find_expanded(node->text, partials) : NULL;
        if (used)
            return node_fail(node, error,
                             "$%s is set by the variant '%s', but not by '%s'; give it a value in "
                             "the 'vars' of every variant",
                             used->key->text, used->set_by, used->left_out_by);
        if (!check_uses(node, partials, error))
            return false;
    }
    return true;
}

/* Gives the name of the first workload that has each parameter. */
static GHashTable *workloads_by_parameter(const Study *study)
{
    GHashTable *workloads = table_new();
    EACH (const Workload, workload, study->workloads)
        EACH (const Sweep, sweep, workload->sweeps)
            if (!g_hash_table_contains(workloads, sweep->name))
                table_set(workloads, sweep->name, workload->name);
    return workloads;
}

bool check_vars(const Study *study, const EntryList *variants, const EntryList *workloads,
                GError **error)
{
    g_autoptr(GHashTable) parameters = workloads_by_parameter(study),
                          inherited = environment_for_steps(), seen = table_new(),
                          partials = table_new();
    EACH (const Entry, variant, variants) {
        const Node *vars = node_get(variant->value, "vars");
        for (guint i = 0; vars && i < vars->entries->len; i++) {
            const Entry *variable = AT(vars->entries, i);
            const char *name = variable->name;
            if (!g_hash_table_insert(seen, g_strdup(name), NULL))
                continue;
            if (g_hash_table_contains(parameters, name))
                return node_fail(
                    variable->key, error,
                    "'%s' is also a parameter of the workload '%s'; rename one of them", name,
                    (const char *)g_hash_table_lookup(parameters, name));
            Partial partial = {variable->key, variant->name, first_without(study, name)};
            if (partial.left_out_by && g_hash_table_contains(inherited, name))
                return node_fail(variable->key, error,
                                 "the variant '%s' does not set %s, and would take it from your "
                                 "environment; give it a value in the 'vars' of every variant",
                                 partial.left_out_by, name);
            if (partial.left_out_by)
                g_hash_table_insert(partials, g_strdup(name), g_memdup2(&partial, sizeof partial));
        }
    }
    EACH (const Entry, workload, workloads)
        if (g_hash_table_size(partials) && !check_uses(workload->value, partials, error))
            return false;
    return true;
}
