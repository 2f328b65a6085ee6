#include "study/fields.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "process/command.h"

bool expect_map(const Node *node, const char *what, GError **error)
{
    return node->kind == NODE_MAP || node->kind == NODE_NOTHING ||
           node_fail(node, error, "%s must be a map of 'key: value' lines%s", what,
                     node->text && strchr(node->text, ':') ? "; put a space after the colon" : "");
}

bool expect_name(const Node *node, const Strings *known, const char *what, GError **error)
{
    if (!node->text)
        return node_fail(node, error, "expected the name of a %s", what);
    if (strings_have(known, node->text))
        return true;
    g_autofree char *suggestion = text_suggest(node->text, known);
    return node_fail(node, error, "unknown %s '%s'%s", what, node->text, suggestion);
}

bool read_fields(const Reader *reader, const Node *map, const StudyKey *fields, const char *what,
                 void *target, GError **error)
{
    if (!expect_map(map, what, error))
        return false;
    g_autoptr(Strings) names = strings_new();
    for (const StudyKey *field = fields; field->name; field++)
        strings_add(names, field->name);
    EACH (const Entry, entry, map->entries) {
        int index = strings_index(names, entry->name);
        if (index < 0) {
            g_autofree char *suggestion = text_suggest(entry->name, names);
            return node_fail(entry->key, error, "unknown key '%s' in %s%s", entry->name, what,
                             strchr(entry->name, ':') ? "; put a space after the colon"
                                                      : suggestion);
        }
        /* A key with no value drops what `like` would have handed down. */
        const StudyKey *field = &fields[index];
        if (field->read && entry->value->kind != NODE_NOTHING &&
            !field->read(reader, entry->value, (char *)target + field->offset, error))
            return false;
    }
    return true;
}

bool read_words(const Reader *reader, const Node *node, void *place, GError **error)
{
    if (node->kind != NODE_TEXT)
        return node_fail(node, error, "expected one string%s",
                         node->kind == NODE_LIST ? ", not a list"
                         : node->kind == NODE_MAP
                             ? ", not a map; quote a value that holds ': ' or starts with {"
                             : "");
    *(const char **)place = arena_text(reader->study->arena, node->text);
    return true;
}

bool read_text(const Reader *reader, const Node *node, void *place, GError **error)
{
    return read_words(reader, node, place, error) && (node->text[strspn(node->text, " \t\n")] ||
                                                      node_fail(node, error, "the value is empty"));
}

NodeList *node_texts(const Reader *reader, const Node *node, GError **error)
{
    NodeList *nodes = arena_list(reader->study->arena);
    if (node->kind == NODE_LIST)
        list_extend(nodes, node->items);
    else
        list_add(nodes, node);
    EACH (const Node, item, nodes) {
        if (!item->text) {
            node_fail(item, error, "expected a plain value, or a list of them");
            return NULL;
        }
    }
    return nodes;
}

static bool read_each(const Reader *reader, const Node *node, ReadValue *read, void *place,
                      GError **error)
{
    NodeList *nodes = node_texts(reader, node, error);
    if (!nodes)
        return false;
    EACH (const Node, item, nodes) {
        const char *text = NULL;
        if (!read(reader, item, &text, error))
            return false;
        list_add(*(Strings **)place, text);
    }
    return true;
}

bool read_texts(const Reader *reader, const Node *node, void *place, GError **error)
{
    return read_each(reader, node, read_text, place, error);
}

Choice node_choice(const Node *node)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", NULL};
    g_autofree char *word = g_ascii_strdown(node->text ? node->text : "", -1);
    int index = index_of(words, word);
    return index < 0 ? UNSET : index % 2 ? NO : YES;
}

bool read_choice(const Reader *reader, const Node *node, void *place, GError **error)
{
    *(Choice *)place = node_choice(node);
    return node_choice(node) != UNSET || node_fail(node, error, "expected true or false");
}

bool read_path(const Reader *reader, const Node *node, void *place, GError **error)
{
    const char *text = NULL;
    if (!read_text(reader, node, &text, error))
        return false;
    Arena *arena = reader->study->arena;
    if (g_str_has_prefix(text, "~/"))
        text = arena_printf(arena, "%s%s", g_get_home_dir(), text + 1);
    else if (g_str_has_prefix(text, "$STUDY/"))
        text += strlen("$STUDY/");
    GHashTable *written = reader->study->written_paths;
    const char *packed = g_hash_table_lookup(written, node->text);
    const char *path =
        arena_take_text(arena, path_resolve(packed ? packed : text, reader->study->folder));
    table_set(written, node->text, path);
    *(const char **)place = path;
    return path_exists(path) ||
           node_fail(node, error, "'%s' does not exist (looked for %s)", node->text, path);
}

bool read_files(const Reader *reader, const Node *node, void *place, GError **error)
{
    return read_each(reader, node, read_path, place, error);
}

bool read_pattern(const Reader *reader, const Node *node, void *place, GError **error)
{
    if (!read_text(reader, node, place, error))
        return false;
    g_autoptr(GRegex) regex = regex_compile(node->text, error);
    return regex || node_blame(node, error);
}

bool read_duration(const Reader *reader, const Node *node, void *place, GError **error)
{
    const char *text = NULL;
    return read_text(reader, node, &text, error) &&
           (parse_duration(text, place, error) || node_blame(node, error));
}

bool read_percentage(const Reader *reader, const Node *node, void *place, GError **error)
{
    const char *text = NULL;
    return read_text(reader, node, &text, error) &&
           (parse_percentage(text, place, error) || node_blame(node, error));
}

bool read_cpus(const Reader *reader, const Node *node, void *place, GError **error)
{
    Strings *ranges = arena_list(reader->study->arena);
    if (!read_texts(reader, node, &ranges, error))
        return false;
    const char *list = arena_take_text(reader->study->arena, strings_join(ranges, ","));
    *(const char **)place = list;
    uint64_t cpus[CPU_MASK_WORDS] = {0};
    return cpus_parse(list, cpus, error) || node_blame(node, error);
}
