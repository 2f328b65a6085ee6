#include "build/relink.h"

#include "base/files.h"
#include "base/records.h"
#include "binary/object.h"
#include "process/tool.h"

bool relink_run(const Relink *relink, const char *script, const char *output, const char *map,
                GError **error)
{
    g_autoptr(Command) command = command_new(NULL, NULL);
    replace_text(&command->folder, g_strdup(relink->folder));
    strings_add_all(command->arguments, relink->arguments);
    strings_addf(command->arguments, "--output=%s", output);
    if (script || map) /* It is never loaded, and slow to link. */
        strings_add(command->arguments, "--strip-debug");
    if (script)
        strings_addf(command->arguments, "--script=%s", script);
    if (map)
        strings_addf(command->arguments, "-Map=%s", map);
    return tool_read(command, NULL, NULL, error);
}

/* Without the LTO plugin and the files that the link wrote. */
static Strings *recorded_arguments(const Link *link)
{
    static const char *const dropped_with_value[] = {"-o", "-plugin", "-Map", "--dependency-file",
                                                     NULL};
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

static Strings *lto_objects(const Link *link)
{
    Strings *objects = strings_new();
    g_autofree char *first = path_join(link->folder, LINK_LTO_OBJECT);
    g_autoptr(Strings) names = folder_list(link->folder);
    for (guint i = 0; i <= names->len; i++) {
        g_autofree char *path = i ? g_strdup_printf("%s%u", first, i) : g_strdup(first);
        char byte = 0;
        if (file_peek(path, 0, &byte, 1))
            strings_add(objects, path);
    }
    g_autofree char *map_path = path_join(link->folder, LINK_MAP),
                    *temporary = path_join(link->folder, LINK_TEMP);
    g_autoptr(LinkMap) map = link_map_read(map_path);
    EACH (const MapInput, input, map->inputs)
        if (path_inside(input->file, temporary) && is_file(input->file))
            strings_add(objects, input->file);
    return objects;
}

/* The file that an argument brings in, with -lNAME looked up as the linker would; or NULL. */
static char *input_of(const Strings *arguments, const char *word, const char *folder)
{
    if (word[0] != '-')
        return path_resolve(word, folder);
    if (word[1] != 'l')
        return NULL;
    EACH (const char, option, arguments) {
        if (!g_str_has_prefix(option, "-L"))
            continue;
        const char *place = option[2] || option_index + 1 == arguments->len
                                ? option + 2
                                : AT(arguments, option_index + 1);
        g_autofree char *shared = g_strdup_printf("%s/lib%s.so", place, word + 2);
        g_autofree char *archive = word[2] == ':' ? path_join(place, word + 3)
                                                  : g_strdup_printf("%s/lib%s.a", place, word + 2);
        g_autofree char *shared_path = path_resolve(shared, folder),
                        *archive_path = path_resolve(archive, folder);
        if (is_file(shared_path) || is_file(archive_path))
            return g_strdup(is_file(shared_path) ? shared_path : archive_path);
    }
    return NULL;
}

/* Swaps the intermediate code for what LTO made of it. GNU ld places that where the first such
 * input stood, and lld after everything else. */
static void substitute_lto_objects(Relink *relink, const Recipe *recipe, const Strings *recorded)
{
    g_autoptr(Strings) objects = lto_objects(relink->link);
    bool last = g_str_has_suffix(AT(recorded, 0), "lld");
    EACH (const char, word, recorded) {
        g_autofree char *input = word_index ? input_of(recorded, word, relink->folder) : NULL;
        if (!input || !path_inside(input, recipe->folder) || !object_is_all_lto(input)) {
            strings_add(relink->arguments, word);
        } else if (!last) {
            strings_add_all(relink->arguments, objects);
            list_truncate(objects, 0);
        }
    }
    strings_add_all(relink->arguments, objects);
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
    g_autofree char *path = path_join(link->folder, LINK_MAP);
    g_autoptr(LinkMap) original = link_map_read(path);
    return code_bytes(original) == code_bytes(relink->map) &&
           code->needed->len == link->code->needed->len;
}

Relink *relink_prepare(Arena *arena, const Recipe *recipe, const Link *link, GError **error)
{
    g_autofree char *folder_file = path_join(link->folder, LINK_FOLDER);
    Relink *relink = arena_make(arena, Relink);
    *relink = (Relink){link, arena_take_text(arena, file_text(folder_file)),
                       arena_take_list(arena, strings_new()), NULL};
    g_autoptr(Strings) recorded = recorded_arguments(link);
    if (!recorded->len || !relink->folder) {
        fail(error,
             "the compiler runs its linker by a fixed path, so the link of %s was not recorded",
             path_name(link->name));
        return NULL;
    }
    if (link->lto)
        substitute_lto_objects(relink, recipe, recorded);
    else
        strings_add_all(relink->arguments, recorded);

    g_autofree char *output = path_join(link->folder, "repeat"),
                    *map = path_join(link->folder, "repeat.map");
    if (!folder_make(relink->folder, error) || !relink_run(relink, NULL, output, map, error))
        return NULL;
    g_autoptr(Code) code = code_read(output, recipe->key);
    relink->map = arena_keep(arena, link_map_read(map), (GDestroyNotify)link_map_free);
    if (!code || !is_faithful(relink, code)) {
        fail(error, "repeating the link of %s gives other code", path_name(link->name));
        return NULL;
    }
    return tree_remove(output, error) ? relink : NULL;
}

bool relink_unstripped(const Recipe *recipe, const Link *link, const char *option,
                       const char *output, GError **error)
{
    static const char *const stripping[] = {
        "-s", "-S", "-x", "--strip-all", "--strip-debug", "--discard-all", NULL};
    g_autoptr(Arena) arena = arena_new();
    Relink *relink = relink_prepare(arena, recipe, link, error);
    if (!relink)
        return false;
    for (guint i = relink->arguments->len; i-- > 0;)
        if (g_strv_contains(stripping, AT(relink->arguments, i)))
            list_remove_at(relink->arguments, i);
    if (option)
        strings_add(relink->arguments, option);
    return relink_run(relink, NULL, output, NULL, error);
}
