#include "study/document.h"

#include "base/digest.h"
#include "base/text.h"

#include <yaml.h>

enum { MAX_DEPTH = 32, BYTES_PER_VALUE = 64 };

typedef struct {
    yaml_parser_t yaml;
    yaml_event_t event;
    Arena *arena;
    const char *file, *text;
    GHashTable *anchors; /* only of finished nodes, so that no alias can make a cycle */
} Parser;

const Node *node_get(const Node *map, const char *name)
{
    const Entry *entry = map && map->kind == NODE_MAP ? FIND(map->entries, name, name) : NULL;
    return entry ? entry->value : NULL;
}

bool node_blame(const Node *node, GError **error)
{
    g_prefix_error(error, "%s:%d:%d: ", node->file, node->line, node->column);
    return false;
}

bool node_fail(const Node *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(error, "%s", message);
    return node_blame(node, error);
}

void node_digest(const Node *node, GChecksum *digest)
{
    digest_text(digest, node->text);
    if (node->kind == NODE_MAP) {
        g_autoptr(Strings) names = TEXTS_OF(node->entries, name);
        strings_sort(names);
        digest_strings(digest, names);
        EACH (const char, name, names)
            node_digest(node_get(node, name), digest);
    } else {
        EACH (const Node, item, node->items)
            node_digest(item, digest);
    }
    digest_text(digest, NULL);
}

static const char *hint_for(const char *problem)
{
    static const char *const hints[][2] = {
        {"mapping values are not allowed",
         "; check the indentation, and put a value that holds ': ' in quotes"},
        {"unknown escape", "; use single quotes around a pattern with backslashes"},
        {"cannot start any token",
         "; indent with spaces, not tabs, and quote a value that starts with % or @"},
        {"tab character", "; indent with spaces, not tabs"},
        {"did not find expected ','",
         "; inside { } and [ ], quote a value that holds any of , : [ ] { }"},
        {"did not find expected key",
         "; check the indentation, and quote the whole of a value that starts with a quote"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (strstr(problem, hints[i][0]))
            return hints[i][1];
    return "";
}

static yaml_mark_t mark_at(const char *text, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset; i++) {
        mark.line += text[i] == '\n';
        mark.column = text[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static bool advance(Parser *parser, GError **error)
{
    yaml_event_delete(&parser->event);
    if (yaml_parser_parse(&parser->yaml, &parser->event))
        return true;
    yaml_mark_t mark = parser->yaml.error == YAML_READER_ERROR
                           ? mark_at(parser->text, parser->yaml.problem_offset)
                           : parser->yaml.problem_mark;
    const char *problem = parser->yaml.problem ? parser->yaml.problem : "this is not YAML";
    return fail(error, "%s:%zu:%zu: %s%s", parser->file, mark.line + 1, mark.column + 1, problem,
                hint_for(problem));
}

static Node *node_here(Parser *parser)
{
    Node *node = arena_make(parser->arena, Node);
    *node = (Node){.items = arena_list(parser->arena),
                   .entries = arena_list(parser->arena),
                   .file = parser->file,
                   .weight = 1,
                   .line = (int)parser->event.start_mark.line + 1,
                   .column = (int)parser->event.start_mark.column + 1};
    return node;
}

static const Node *parse_node(Parser *parser, int depth, GError **error);

static const Node *parse_child(Parser *parser, Node *parent, int depth, GError **error)
{
    const Node *child = parse_node(parser, depth + 1, error);
    if (!child || !advance(parser, error))
        return NULL;
    parent->weight += child->weight;
    if (parent->weight <= MAX_VALUES)
        return child;
    node_fail(parent, error, "more than the limit of %d values, with aliases spelled out",
              MAX_VALUES);
    return NULL;
}

static bool parse_list(Parser *parser, Node *list, int depth, GError **error)
{
    while (parser->event.type != YAML_SEQUENCE_END_EVENT) {
        const Node *item = parse_child(parser, list, depth, error);
        if (!item)
            return false;
        list_add(list->items, item);
    }
    return true;
}

static bool parse_map(Parser *parser, Node *map, int depth, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    const Node *merged = NULL;
    while (parser->event.type != YAML_MAPPING_END_EVENT) {
        Entry *entry = arena_make(parser->arena, Entry);
        if (!(entry->key = parse_child(parser, map, depth, error)) ||
            !(entry->value = parse_child(parser, map, depth, error)))
            return false;
        entry->name = entry->key->text;
        if (!entry->name || !*entry->name)
            return node_fail(entry->key, error, "expected a name before the colon");
        const Entry *first = g_hash_table_lookup(keys, entry->name);
        if (first)
            return node_fail(entry->key, error, "duplicate key '%s'; it is first given on line %d",
                             entry->name, first->key->line);
        table_put(keys, entry->name, entry);
        if (g_str_equal(entry->name, "<<") && entry->value->kind == NODE_MAP)
            merged = entry->value;
        else
            list_add(map->entries, entry);
    }
    for (guint i = 0; merged && i < merged->entries->len; i++)
        if (!g_hash_table_contains(keys, AT(merged->entries, i)->name))
            list_add(map->entries, AT(merged->entries, i));
    return true;
}

static bool parse_scalar(Parser *parser, Node *node, GError **error)
{
    static const char *const nulls[] = {"", "~", "null", NULL};
    node->text = arena_text(parser->arena, (const char *)parser->event.data.scalar.value);
    node->weight += parser->event.data.scalar.length / BYTES_PER_VALUE;
    bool plain = parser->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->kind = plain && g_strv_contains(nulls, node->text) ? NODE_NOTHING : NODE_TEXT;
    if (parser->event.data.scalar.tag && parser->event.data.scalar.tag[0] == '!')
        return node_fail(node, error, "put a value that starts with ! in quotes");
    return strlen(node->text) == parser->event.data.scalar.length ||
           node_fail(node, error, "a value cannot hold a NUL character");
}

/* Starts at the node's first event, and ends at its last. */
static const Node *parse_node(Parser *parser, int depth, GError **error)
{
    Node *node = node_here(parser);
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT) {
        const Node *target = g_hash_table_lookup(parser->anchors, event->data.alias.anchor);
        if (!target)
            node_fail(node, error, "the alias *%s names no anchor that ends before it",
                      event->data.alias.anchor);
        return target;
    }
    if (depth > MAX_DEPTH) {
        node_fail(node, error, "nested deeper than the limit of %d levels", MAX_DEPTH);
        return NULL;
    }
    bool scalar = event->type == YAML_SCALAR_EVENT, list = event->type == YAML_SEQUENCE_START_EVENT;
    const char *anchor =
        arena_text(parser->arena, (const char *)(scalar ? event->data.scalar.anchor
                                                 : list ? event->data.sequence_start.anchor
                                                        : event->data.mapping_start.anchor));
    node->kind = list ? NODE_LIST : NODE_MAP;
    if (scalar ? !parse_scalar(parser, node, error)
               : !advance(parser, error) ||
                     !(list ? parse_list : parse_map)(parser, node, depth, error))
        return NULL;
    if (anchor)
        table_put(parser->anchors, anchor, node);
    return node;
}

static bool advance_twice(Parser *parser, GError **error)
{
    bool first = advance(parser, error);
    return first && advance(parser, error);
}

static const Node *parse_stream(Parser *parser, GError **error)
{
    if (!advance_twice(parser, error))
        return NULL;
    if (parser->event.type == YAML_STREAM_END_EVENT) {
        fail(error, "%s:1:1: the study is empty; it needs 'build' and 'workloads'", parser->file);
        return NULL;
    }
    const Node *root = advance(parser, error) ? parse_node(parser, 0, error) : NULL;
    if (!root || !advance_twice(parser, error))
        return NULL;
    if (parser->event.type == YAML_STREAM_END_EVENT)
        return root;
    node_fail(node_here(parser), error, "a study is one YAML document, but a second starts here");
    return NULL;
}

/* Text copied from a web page brings things that YAML would blame on something else. */
static bool check_pasted(const char *file, const char *text, GError **error)
{
    static const char *const debris[][2] = {
        {"^()```", "this is a Markdown fence; remove the line"},
        {"^( *+(?:[\\w+-]++:)?)\\xc2\\xa0", "this is a no-break space; type plain spaces instead"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(debris); i++) {
        g_autoptr(GRegex) regex = regex_compile(debris[i][0], NULL);
        g_autoptr(GMatchInfo) match = NULL;
        int offset;
        if (!g_regex_match(regex, text, 0, &match) ||
            !g_match_info_fetch_pos(match, 1, NULL, &offset))
            continue;
        yaml_mark_t mark = mark_at(text, (size_t)offset);
        return fail(error, "%s:%zu:%zu: %s", file, mark.line + 1, mark.column + 1, debris[i][1]);
    }
    return true;
}

const Node *document_parse(Arena *arena, const char *file, const char *text, GError **error)
{
    if (!check_pasted(file, text, error))
        return NULL;
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Parser parser = {.arena = arena, .file = file, .text = text, .anchors = anchors};
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, strlen(text));
    const Node *root = parse_stream(&parser, error);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return root;
}
