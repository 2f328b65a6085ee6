#include "building/link.h"

#include "base/files.h"
#include "base/records.h"
#include "binary/object.h"

static const char *link_text(Arena *arena, const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return arena_take_text(arena, file_text(path));
}

LinkList *links_read(Arena *arena, const Recipe *recipe)
{
    LinkList *links = arena_list(arena);
    g_autofree char *top = recipe_plain_path(recipe, BUILD_LINKS);
    g_autoptr(Strings) names = folder_list(top);
    EACH (const char, name, names) {
        const char *folder = arena_take_text(arena, path_join(top, name));
        Link *link = arena_make(arena, Link);
        *link = (Link){.folder = folder,
                       .name = link_text(arena, folder, LINK_NAME),
                       .ran_in = link_text(arena, folder, LINK_FOLDER),
                       .partial = link_text(arena, folder, LINK_PARTIAL)};
        if (link->name && link->ran_in)
            list_add(links, link);
    }
    return links;
}

LinkMap *link_map_of(const Link *link)
{
    g_autofree char *path = path_join(link->folder, LINK_MAP);
    return link_map_read(path);
}

GHashTable *link_inputs(const Link *link)
{
    GHashTable *inputs = table_new();
    g_autofree char *path = path_join(link->folder, LINK_INPUTS);
    g_auto(Records) records = records_open(path, '\0');
    for (const char *given; (given = records_next(&records));) {
        char *resolved = path_resolve(given, link->ran_in);
        g_hash_table_replace(inputs, resolved, g_strdup(records_next(&records)));
    }
    return inputs;
}

bool link_made_by_lto(const Link *link, GHashTable *inputs, const MapInput *input)
{
    if (!g_regex_match_simple("(" LTO_OBJECTS ")[^/]*$", input->file, G_REGEX_RAW, 0))
        return false;
    g_autofree char *path = path_resolve(input->file, link->ran_in);
    return !g_hash_table_contains(inputs, path);
}

GHashTable *link_taken(const Link *link, const LinkMap *map)
{
    GHashTable *taken =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    EACH (const MapInput, input, map->inputs) {
        g_autofree char *path = path_resolve(input->file, link->ran_in);
        char magic[sizeof THIN_MAGIC] = "";
        bool thin = input->member && file_peek(path, 0, magic, strlen(THIN_MAGIC)) &&
                    g_str_equal(magic, THIN_MAGIC);
        /* Its members are files in their own right, as GNU ld lists them. The other linkers give
         * them from the archive's folder, or from their own. */
        if (thin) {
            g_autofree char *folder = g_path_get_dirname(path);
            replace_text(&path, path_resolve(input->member, folder));
            if (!is_file(path))
                replace_text(&path, path_resolve(input->member, link->ran_in));
        }
        if (!g_hash_table_contains(taken, path))
            g_hash_table_insert(taken, g_strdup(path), table_new());
        table_set(g_hash_table_lookup(taken, path), input->member && !thin ? input->member : "",
                  NULL);
    }
    return taken;
}

bool link_took(GHashTable *taken, const char *path, const char *member)
{
    bool own_file = member && g_path_is_absolute(member);
    GHashTable *members = g_hash_table_lookup(taken, own_file ? member : path);
    return members && g_hash_table_contains(members, member && !own_file ? member : "");
}
