#include "building/lto_inputs.h"

#include "base/files.h"
#include "binary/object.h"
#include "process/tool.h"

#include <string.h>

enum { MEMBERS_AT_ONCE = 500 };

/* Code first, by the number of its partition, as gcc gave them to the linker. */
static int compare_objects(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int debug = !!strstr(path_name(a), ".debug.") - !!strstr(path_name(b), ".debug.");
    return debug ? debug : strverscmp(a, b);
}

static Strings *lto_objects(const Link *link, const LinkMap *map, GHashTable *inputs)
{
    Strings *objects = strings_new();
    g_autoptr(Strings) names = folder_list(link->folder);
    EACH (const char, name, names) {
        g_autofree char *path = path_join(link->folder, name);
        char byte = 0;
        if (g_str_has_prefix(name, LINK_LTO_OBJECT) && file_peek(path, 0, &byte, 1))
            strings_add(objects, path);
    }
    bool by_llvm = objects->len;
    EACH (const MapInput, input, map->inputs)
        if (!by_llvm && link_made_by_lto(link, inputs, input))
            strings_add(objects, input->file);
    list_sort(objects, compare_objects);
    return objects;
}

/* One object or archive of the link. */
typedef struct {
    GHashTable *taken;
    const char *path;
    int for_lto, others;
    const char *folder; /* gets the others, unless it is NULL */
    GError *problem;
} Sorting;

static char *member_path(const char *folder, int number)
{
    return g_strdup_printf("%s/%d.o", folder, number);
}

/* A fat object is in the map if the linker used its machine code after all. */
static void sort_object(const Object *object, void *data)
{
    Sorting *sorting = data;
    if (object->for_lto && !link_took(sorting->taken, sorting->path, object->member)) {
        sorting->for_lto++;
        return;
    }
    g_autofree char *path = sorting->folder ? member_path(sorting->folder, sorting->others) : NULL;
    sorting->others++;
    if (path && !sorting->problem)
        file_write(path, object->bytes, (gssize)object->size, &sorting->problem);
}

/* An archive like `archive`, less the members that went into LTO. */
static char *write_rest(const Recipe *recipe, const char *archive, Sorting sorting, GError **error)
{
    g_autofree char *ar = toolchain_program(recipe->toolchain, "ar"),
                    *rest = path_join(sorting.folder, path_name(archive));
    if (!folder_reset(sorting.folder, error))
        return NULL;
    objects_visit(archive, sort_object, &sorting);
    if (sorting.problem && !pass_on(error, &sorting.problem))
        return NULL;
    for (int first = 0; first < sorting.others; first += MEMBERS_AT_ONCE) {
        g_autoptr(Command) command = command_new(ar ? ar : "ar", "rcs", rest, NULL);
        for (int i = first; i < MIN(sorting.others, first + MEMBERS_AT_ONCE); i++)
            list_add(command->arguments, member_path(sorting.folder, i));
        if (!tool_read(command, NULL, NULL, error))
            return NULL;
    }
    return g_steal_pointer(&rest);
}

static GHashTable *paths_by_word(GHashTable *inputs)
{
    GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, inputs);
    for (void *path, *word; g_hash_table_iter_next(&iterator, &path, &word);)
        if (word)
            table_put(paths, word, path);
    return paths;
}

/* GNU ld places LTO's objects where the first intermediate code stood, and lld after all else. */
bool lto_inputs_substitute(const Recipe *recipe, const Link *link, const Strings *recorded,
                           Strings *arguments, GError **error)
{
    g_autoptr(LinkMap) map = link_map_of(link);
    g_autoptr(GHashTable) inputs = link_inputs(link), taken = link_taken(link, map),
                          paths = paths_by_word(inputs);
    g_autoptr(Strings) objects = lto_objects(link, map, inputs);
    bool last = g_str_has_suffix(AT(recorded, 0), "lld");
    EACH (const char, word, recorded) {
        g_autofree char *file = path_resolve(word, link->ran_in);
        Sorting found = {.taken = taken, .path = g_hash_table_lookup(paths, word)};
        if (found.path)
            objects_visit(file, sort_object, &found);
        if (!found.for_lto) {
            strings_add(arguments, word);
            continue;
        }
        if (!last) {
            strings_add_all(arguments, objects);
            list_truncate(objects, 0);
        }
        if (!found.others)
            continue;
        g_autofree char *folder = g_strdup_printf("%s/rest-%u", link->folder, word_index);
        char *rest = write_rest(
            recipe, file, (Sorting){.taken = taken, .path = found.path, .folder = folder}, error);
        if (!rest)
            return false;
        list_add(arguments, rest);
    }
    strings_add_all(arguments, objects);
    return true;
}
