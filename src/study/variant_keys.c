#include "study/variant_keys.h"

#include "base/words.h"

static bool read_lto(const Reader *reader, const Node *node, void *place, GError **error)
{
    Choice choice = node_choice(node);
    if (choice == YES || g_strcmp0(node->text, "full") == 0)
        *(Lto *)place = LTO_FULL;
    else if (choice == NO)
        *(Lto *)place = LTO_OFF;
    else if (g_strcmp0(node->text, "thin") == 0)
        *(Lto *)place = LTO_THIN;
    else
        return node_fail(node, error, "lto must be true, thin or false");
    return true;
}

static bool read_training(const Reader *reader, const Node *node, void *place, GError **error)
{
    Strings *names = *(Strings **)place;
    if (node_choice(node) == YES)
        list_extend(names, reader->workload_names);
    if (node_choice(node) != UNSET)
        return true;
    NodeList *items = node_texts(reader, node, error);
    if (!items)
        return false;
    EACH (const Node, item, items) {
        if (!expect_name(item, reader->workload_names, "workload", error))
            return false;
        if (!strings_have(names, item->text))
            list_add(names, arena_text(reader->study->arena, item->text));
    }
    return names->len ||
           node_fail(node, error, "name at least one workload to train on, or say false");
}

static bool read_variables(const Node *node, const char *key, GHashTable *variables, GError **error)
{
    if (!expect_map(node, key, error))
        return false;
    EACH (const Entry, entry, node->entries) {
        if (!is_variable_name(entry->name) || g_strv_contains(reserved_variables, entry->name))
            return node_fail(
                entry->key, error,
                "'%s' cannot be set here: it is buildoff's own variable, or no valid name",
                entry->name);
        if (!entry->value->text)
            return node_fail(entry->value, error, "the value of %s must be one string",
                             entry->name);
        table_set(variables, entry->name, entry->value->text);
    }
    return true;
}

static bool read_environment(const Reader *reader, const Node *node, void *place, GError **error)
{
    return read_variables(node, "env", *(GHashTable **)place, error);
}

static bool read_vars(const Reader *reader, const Node *node, void *place, GError **error)
{
    EACH (const Entry, entry, node->entries) {
        if (entry->value->kind == NODE_NOTHING)
            return node_fail(entry->key, error, "%s has no value; write \"\" for an empty one",
                             entry->name);
        if (entry->value->kind == NODE_LIST)
            return node_fail(entry->value, error,
                             "a variant gives %s one value; write a variant for each, or make it "
                             "one of a workload's 'params'",
                             entry->name);
    }
    return read_variables(node, "vars", *(GHashTable **)place, error);
}

static bool read_against(const Reader *reader, const Node *node, void *place, GError **error)
{
    return expect_name(node, reader->variant_names, "variant", error) &&
           read_text(reader, node, place, error);
}

static const StudyKey variant_fields[] = {
    {"flags", read_words, offsetof(Variant, build.flags)},
    {"ldflags", read_words, offsetof(Variant, build.ldflags)},
    {"cc", read_text, offsetof(Variant, build.cc)},
    {"cxx", read_text, offsetof(Variant, build.cxx)},
    {"lto", read_lto, offsetof(Variant, build.lto)},
    {"pgo", read_training, offsetof(Variant, build.pgo)},
    {"bolt", read_training, offsetof(Variant, build.bolt)},
    {"ref", read_text, offsetof(Variant, build.ref)},
    {"patches", read_files, offsetof(Variant, build.patches)},
    {"env", read_environment, offsetof(Variant, build.env)},
    {"vars", read_vars, offsetof(Variant, run.vars)},
    {"preload", read_texts, offsetof(Variant, run.preload)},
    {"against", read_against, offsetof(Variant, against)},
    {"like", NULL, 0},
    {0},
};

bool read_variant(const Reader *reader, const Entry *entry, GError **error)
{
    Variant *variant = study_add_variant(reader->study, entry->name);
    if (!read_fields(reader, entry->value, variant_fields, "a variant", variant, error))
        return false;
    if (g_strcmp0(variant->against, variant->name) == 0)
        return node_fail(node_get(entry->value, "against"), error,
                         "a variant cannot be compared against itself");

    return true;
}
