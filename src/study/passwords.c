#include "study/passwords.h"

#include "base/passwords.h"
#include "study/document.h"

/* `name` is the key that it stands under. A parameter with several values is what is being varied,
 * as in a benchmark of hashing, and so is no secret for its name alone. */
static void learn_from(const char *name, const Node *node, GHashTable *variables)
{
    if (node->kind == NODE_TEXT) {
        passwords_learn(node->text);
        if (*name)
            passwords_learn_setting(name, node->text);
        if (g_hash_table_contains(variables, name))
            passwords_learn_value(name, node->text);
    }
    EACH (const Node, item, node->items)
        learn_from(node->items->len == 1 ? name : "", item, variables);
    EACH (const Entry, entry, node->entries) {
        passwords_spare(entry->name);
        learn_from(entry->name, entry->value, variables);
    }
}

void study_learn_passwords(const char *text)
{
    g_autoptr(Arena) arena = arena_new();
    const Node *root = document_parse(arena, "", text, NULL);
    g_autoptr(GHashTable) variables = table_new();
    passwords_find_variables(text, variables);
    if (root)
        learn_from("", root, variables);
    /* A comment may hold an older command. */
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        passwords_learn(root ? strchr(*line, '#') : *line);
}

void session_learn_passwords(const Session *session)
{
    if (!session)
        return;
    if (session->study_text)
        study_learn_passwords(session->study_text);
    EACH (const char, word, session->command)
        passwords_learn(word);
}
