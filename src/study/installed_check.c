#include "study/installed_check.h"

static bool refuse_keys(const Node *map, const char *const *keys, GError **error)
{
    for (guint i = 0; map && i < map->entries->len; i++) {
        const Entry *entry = AT(map->entries, i);
        if (g_strv_contains(keys, entry->name))
            return node_fail(entry->key, error,
                             "'%s' needs 'build', the command that builds the program; without "
                             "that, the study measures installed programs as they are",
                             entry->name);
    }
    return true;
}

bool check_no_build_keys(const Node *root, const EntryList *variants, GError **error)
{
    static const char *const of_study[] = {"source", "configure", "check", "cc",
                                           "cxx",    "tune",      NULL};
    static const char *const of_variant[] = {"flags", "ldflags", "cc",  "cxx",     "lto",
                                             "pgo",   "bolt",    "ref", "patches", NULL};
    static const char *const of_measure[] = {"layouts", NULL};
    if (!refuse_keys(root, of_study, error))
        return false;
    EACH (const Entry, variant, variants)
        if (!refuse_keys(variant->value, of_variant, error))
            return false;
    return refuse_keys(node_get(root, "measure"), of_measure, error);
}
