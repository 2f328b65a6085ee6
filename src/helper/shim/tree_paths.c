#include "helper/shim/tree_paths.h"

#include <stdlib.h>
#include <string.h>

static const char *const include_options[] = {"-I",       "-isystem", "-iquote", "-idirafter",
                                              "-include", "-imacros", NULL};
static const char *const map_options[] = {
    "-fmacro-prefix-map=", "-fdebug-prefix-map=", "-ffile-prefix-map=", NULL};

const char *tree_path_respell(const Rules *rules, const char *word, const char *root)
{
    const char *tree = rules_get(rules, RULE_TREE), *found = strstr(word, tree);
    /* CMake repeats the whole path of some sources within the relative name of their object. */
    bool begins_path = found == word || (*word == '-' && found == strchr(word, '/'));
    return found && begins_path && strchr("/=", found[strlen(tree)])
               ? format_text("%.*s%s%s", (int)(found - word), word, root, found + strlen(tree))
               : word;
}

List tree_paths_respell(const Rules *rules, const Invocation *call, const List *command,
                        const char *root, bool with_output)
{
    List respelled = {0};
    list_add(&respelled, command->items[0]);
    for (size_t i = 1; i < command->count; i++) {
        const char *word = command->items[i], *before = command->items[i - 1],
                   *other = tree_path_respell(rules, word, root);
        bool is_path = list_has(&call->sources, word) || has_any_prefix(word, include_options) ||
                       is_one_of(before, include_options) ||
                       (with_output && (has_prefix(word, "-o") || strcmp(before, "-o") == 0));
        list_add(&respelled, is_path ? other : word);
        if (other != word && has_any_prefix(word, map_options))
            list_add(&respelled, other);
    }
    return respelled;
}

/* As in "./../../././.". No build writes that itself, so a prefix map for it catches nothing else.
 */
static const char *path_to_root(const char *tree)
{
    const char *here = realpath(".", NULL), *path = "./";
    if (!here || (strcmp(here, tree) != 0 && !is_inside(here, tree)))
        return NULL;
    for (const char *rest = here + strlen(tree); (rest = strchr(rest, '/')); rest++)
        path = format_text("%s../", path);
    return format_text("%s././.", path);
}

void tree_paths_make_relative(const Rules *rules, const Invocation *call, List *command)
{
    const char *tree = rules_get(rules, RULE_TREE), *root = path_to_root(tree);
    if (!root)
        return;
    List relative = tree_paths_respell(rules, call, command, root, true);
    bool changed = false, maps_debug = false;
    for (size_t i = 0; i < relative.count; i++) {
        const char *word = relative.items[i];
        if (strstr(word, root) && !has_any_prefix(word, map_options))
            changed = true;
        maps_debug |= has_prefix(word, format_text("-fdebug-prefix-map=%s=", root)) ||
                      has_prefix(word, format_text("-ffile-prefix-map=%s=", root));
    }
    if (!maps_debug && !strchr(tree, '='))
        list_add(&relative, format_text("-fdebug-prefix-map=%s=%s", root, tree));
    if (changed)
        *command = relative;
}
