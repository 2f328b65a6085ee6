/* A YAML file as a tree of texts that know their place. */
#pragma once

#include "base/arena.h"

/* With aliases and `like` spelled out. A long text counts as several. */
enum { MAX_VALUES = 200000 };

typedef enum { NODE_NOTHING, NODE_TEXT, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
DEFINE_LIST(NodeList, const Node)

typedef struct {
    const char *name;
    const Node *key, *value;
} Entry;
DEFINE_LIST(EntryList, const Entry)

struct Node {
    NodeKind kind;
    const char *text;
    NodeList *items;    /* empty unless it is a list */
    EntryList *entries; /* empty unless it is a map */
    const char *file;
    int line, column;
    size_t weight; /* how many nodes it stands for, with aliases spelled out */
};

/* Refuses repeated keys, cycles, and nesting or aliases beyond the limits. */
const Node *document_parse(Arena *arena, const char *file, const char *text, GError **error);

/* The value of `name` in a map, or NULL. */
const Node *node_get(const Node *map, const char *name);
/* Fails with "file:line:column: " in front. */
bool node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Puts the place of `node` in front of `error`, and returns false. */
bool node_blame(const Node *node, GError **error);
/* Ignores places, and the order of keys. */
void node_digest(const Node *node, GChecksum *digest);
