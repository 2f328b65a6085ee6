#include "building/relink.h"

#include "base/files.h"
#include "base/records.h"
#include "building/lto_inputs.h"
#include "process/tool.h"

bool relink_run(const Relink *relink, const Strings *arguments, const char *output, const char *map,
                GError **error)
{
    g_autoptr(Command) command = command_new(NULL, NULL);
    replace_text(&command->folder, g_strdup(relink->link->ran_in));
    strings_add_all(command->arguments, arguments ? arguments : relink->arguments);
    strings_add(command->arguments, "-o");
    strings_add(command->arguments, output);
    if (arguments || map) /* It is never loaded, and slow to link. */
        strings_add(command->arguments, "--strip-debug");
    if (map)
        strings_addf(command->arguments, "-Map=%s", map);
    return tool_read(command, NULL, NULL, error);
}

/* Without the LTO plugin and the files that the link wrote. */
static Strings *recorded_arguments(const Link *link)
{
    static const char *const dropped_with_value[] = {"-o",    "-plugin",           "-Map",
                                                     "--Map", "--dependency-file", NULL};
    g_autofree char *path = path_join(link->folder, LINK_COMMAND);
    g_autoptr(Strings) recorded = file_records(path);
    Strings *arguments = strings_new();
    for (guint i = 0; i < recorded->len; i++) {
        const char *word = AT(recorded, i);
        if (g_strv_contains(dropped_with_value, word))
            i++;
        else if (!g_regex_match_simple("^--?(plugin|Map=|dependency-file=|fatal-warnings)", word,
                                       G_REGEX_RAW, 0))
            strings_add(arguments, word);
    }
    return arguments;
}

static uint64_t code_bytes(const LinkMap *map)
{
    uint64_t bytes = 0;
    EACH (const InputSection, section, map->sections)
        bytes += section->size;
    return bytes;
}

/* LTO's objects meet the linker in another order than its inputs did, which may reorder the
 * tables of imported symbols. The code is the same if the same amount of it was taken. */
static bool is_faithful(const Relink *relink, const Code *code)
{
    const Link *link = relink->link;
    if (!link->lto || g_str_equal(code->hash, link->code->hash))
        return g_str_equal(code->hash, link->code->hash);
    g_autoptr(LinkMap) original = link_map_of(link);
    return code_bytes(original) == code_bytes(relink->map) &&
           code->needed->len == link->code->needed->len;
}

Relink *relink_prepare(Arena *arena, const Recipe *recipe, const Link *link, GError **error)
{
    Relink *relink = arena_make(arena, Relink);
    *relink = (Relink){.link = link, .arguments = arena_take_list(arena, strings_new())};
    g_autoptr(Strings) recorded = recorded_arguments(link);
    if (!recorded->len) {
        fail(error,
             "the compiler runs its linker by a fixed path, so the link of %s was not recorded",
             path_name(link->name));
        return NULL;
    }
    if (!link->lto)
        strings_add_all(relink->arguments, recorded);
    else if (!lto_inputs_substitute(recipe, link, recorded, relink->arguments, error))
        return NULL;

    g_autofree char *output = path_join(link->folder, "repeat"),
                    *map = path_join(link->folder, "repeat.map");
    if (!folder_make(relink->link->ran_in, error) || !relink_run(relink, NULL, output, map, error))
        return NULL;
    g_autoptr(Code) code = code_read(output, recipe->folder_name);
    relink->map = arena_keep(arena, link_map_read(map), (GDestroyNotify)link_map_free);
    if (!code || !is_faithful(relink, code)) {
        fail(error, "repeating the link of %s gives other code", path_name(link->name));
        return NULL;
    }
    return tree_remove(output, error) ? relink : NULL;
}

void relink_keep_symbols(Relink *relink, const char *option)
{
    static const char *const stripping[] = {
        "-s", "-S", "-x", "--strip-all", "--strip-debug", "--discard-all", NULL};
    for (guint i = relink->arguments->len; i-- > 0;)
        if (g_strv_contains(stripping, AT(relink->arguments, i)))
            list_remove_at(relink->arguments, i);
    if (option)
        strings_add(relink->arguments, option);
}

bool relink_unstripped(const Recipe *recipe, const Link *link, const char *option,
                       const char *output, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Relink *relink = relink_prepare(arena, recipe, link, error);
    if (relink)
        relink_keep_symbols(relink, option);
    return relink && relink_run(relink, NULL, output, NULL, error);
}
