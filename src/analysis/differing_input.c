#include "analysis/differing_input.h"

enum { MOST_NAMED = 5 };

/* Whether `reader` came to the file by listing folders, starting from one that `other` listed too.
 * The file may lie in a subfolder that the other lacks. */
static bool found_by_listing(const char *path, const VariantResult *reader,
                             const VariantResult *other)
{
    g_autofree char *folder = g_strdup(path);
    while (!g_str_equal(folder, ".") && !g_str_equal(folder, "/")) {
        replace_text(&folder, g_path_get_dirname(folder));
        if (!g_hash_table_contains(reader->data_folders, folder))
            return false;
        if (g_hash_table_contains(other->data_folders, folder))
            return true;
    }
    return false;
}

static void add_differences(const VariantResult *reader, const VariantResult *other,
                            GHashTable *differing)
{
    g_autoptr(Strings) paths = table_sorted_keys(reader->data_files);
    EACH (const char, path, paths) {
        const char *theirs = g_hash_table_lookup(other->data_files, path);
        if (theirs ? g_strcmp0(theirs, g_hash_table_lookup(reader->data_files, path)) != 0
                   : found_by_listing(path, reader, other))
            table_set(differing, path, NULL);
    }
}

char *differing_input(const VariantResult *baseline, const VariantResult *variant)
{
    g_autoptr(GHashTable) differing = table_new();
    add_differences(baseline, variant, differing);
    add_differences(variant, baseline, differing);
    g_autoptr(Strings) paths = table_sorted_keys(differing);
    return paths->len ? strings_join_some(paths, MOST_NAMED) : NULL;
}
