#include "study/section.h"

#include "study/fields.h"

enum { MAX_ENTRIES = 1000 };

/* Adds the `vars` of `parent` to `merged`, but for the names in `taken`, which a nearer variant has
 * set. Returns whether the merging goes on: a `vars` with no value drops all that is further up. */
static bool merge_vars(Node *merged, GHashTable *taken, const Node *parent)
{
    const Node *vars = node_get(parent, "vars");
    for (guint i = 0; vars && i < vars->entries->len; i++) {
        const Entry *variable = AT(vars->entries, i);
        if (g_hash_table_insert(taken, g_strdup(variable->name), NULL)) {
            list_add(merged->entries, variable);
            merged->weight += variable->value->weight;
        }
    }
    return !vars || vars->kind == NODE_MAP;
}

/* Other keys replace the inherited one whole, but `vars` are inherited one by one. `keys` is what
 * `inherit` made of `own`, and so the chain of `like` is known to end. */
static void inherit_vars(Arena *arena, const Node *section, const Node *own, Node *keys)
{
    const Entry *nearest = FIND(keys->entries, name, "vars");
    if (!nearest || nearest->value->kind != NODE_MAP)
        return;
    Node *merged = arena_make(arena, Node);
    *merged = *nearest->value;
    merged->entries = arena_list(arena);
    merged->weight = 1;
    g_autoptr(GHashTable) taken = table_new();
    while (merge_vars(merged, taken, own) && node_get(own, "like"))
        own = node_get(section, node_get(own, "like")->text);
    Entry *entry = arena_make(arena, Entry);
    *entry = (Entry){nearest->name, nearest->key, merged};
    list_remove(keys->entries, nearest);
    list_add(keys->entries, entry);
}

/* `entry` with the keys that it inherits through `like`. */
static Entry *inherit(Arena *arena, const Node *section, const Entry *entry, const char *what,
                      GError **error)
{
    static const char *const never_inherited[] = {"against", "measure", NULL};
    if (!expect_map(entry->value, arena_printf(arena, "the %s '%s'", what, entry->name), error))
        return NULL;
    Node *keys = arena_make(arena, Node);
    *keys = *entry->value;
    keys->kind = NODE_MAP;
    keys->entries = arena_list(arena);
    list_extend(keys->entries, entry->value->entries);

    guint steps = 0;
    for (const Node *like = node_get(entry->value, "like"); like; steps++) {
        const Node *parent = node_get(section, like->text);
        if (!parent) {
            expect_name(like, arena_take_list(arena, TEXTS_OF(section->entries, name)), what,
                        error);
            return NULL;
        }
        if (steps >= section->entries->len) {
            node_fail(node_get(entry->value, "like"), error,
                      "'like' goes round in a cycle from '%s'", entry->name);
            return NULL;
        }
        for (guint i = 0; parent->kind == NODE_MAP && i < parent->entries->len; i++) {
            const Entry *key = AT(parent->entries, i);
            if (!node_get(keys, key->name) && !g_strv_contains(never_inherited, key->name))
                list_add(keys->entries, key);
        }
        like = node_get(parent, "like");
    }
    inherit_vars(arena, section, entry->value, keys);
    Entry *resolved = arena_make(arena, Entry);
    *resolved = (Entry){entry->name, entry->key, keys};
    return resolved;
}

EntryList *resolve_section(Arena *arena, const Node *section, const char *what, GError **error)
{
    if (!expect_map(section, arena_printf(arena, "%ss", what), error))
        return NULL;
    if (!section->entries->len || section->entries->len > MAX_ENTRIES) {
        node_fail(section, error, "there must be at least one %s, and at most %d", what,
                  MAX_ENTRIES);
        return NULL;
    }
    EntryList *entries = arena_list(arena);
    size_t weight = 0;
    EACH (const Entry, entry, section->entries) {
        Entry *resolved = inherit(arena, section, entry, what, error);
        if (!resolved)
            return NULL;
        EACH (const Entry, key, resolved->value->entries)
            weight += key->value->weight;
        if (weight > MAX_VALUES) {
            node_fail(entry->key, error,
                      "more than the limit of %d values, with 'like' spelled out", MAX_VALUES);
            return NULL;
        }
        list_add(entries, resolved);
    }
    return entries;
}
