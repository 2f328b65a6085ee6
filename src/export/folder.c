#include "export/folder.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "base/text.h"
#include "base/words.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD "exported.txt"
#define RECORD_HEADING \
    "# What buildoff exported here. It replaces only files that still fit this list.\n"
#define INCOMING ".being-exported"
/* How recipe.sh began in the releases that kept no record. */
#define UNRECORDED_HEADING "# What build.sh builds, and how it trains.\n"

/* Its text, if it starts with `heading`; else NULL. */
static char *read_headed(const char *folder, const char *name, const char *heading)
{
    g_autofree char *path = path_join(folder, name), *text = is_file(path) ? file_text(path) : NULL;
    return text && g_str_has_prefix(text, heading) ? g_steal_pointer(&text) : NULL;
}

bool export_check_folder(const char *folder, GError **error)
{
    if (path_exists(folder) && !is_folder(folder))
        return fail(error, "%s is a file, and not a folder", folder);
    g_autoptr(Strings) names = folder_list(folder);
    g_autofree char *record = read_headed(folder, RECORD, RECORD_HEADING),
                    *recipe = read_headed(folder, "recipe.sh", UNRECORDED_HEADING);
    return names->len == strings_have(names, INCOMING) || record ||
           (recipe && !strings_have(names, RECORD)) ||
           fail(error, "%s holds other files; export to a new or empty folder", folder);
}

char *export_begin(const char *folder, GError **error)
{
    g_autofree char *incoming = path_join(folder, INCOMING), *files = path_join(incoming, "export");
    return export_check_folder(folder, error) && marked_folder_reset(incoming, error) &&
                   folder_make(files, error)
               ? g_steal_pointer(&files)
               : NULL;
}

void export_tidy(const char *folder)
{
    g_autofree char *incoming = path_join(folder, INCOMING);
    marked_folder_remove(incoming, NULL);
}

/* The record's line for the file `name` as it is now in `folder`. */
static char *line_for(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name), *escaped = g_strescape(name, NULL);
    g_autoptr(GChecksum) digest = digest_new();
    bool readable = is_file(path) && !is_link(path) && digest_file(digest, path, NULL);
    g_autofree char *key = digest_key(digest);
    return g_strdup_printf("%s %s\n", readable ? key : "unreadable", escaped);
}

static bool have_same_content(const char *folder, const char *other, const char *name)
{
    g_autofree char *own = line_for(folder, name), *others = line_for(other, name);
    return g_str_equal(own, others);
}

static void add_listed(const char *recipe, const char *list, const char *folder, GHashTable *own)
{
    g_autofree char *pattern = g_strdup_printf("^%s=\\((.+)\\)$", list),
                    *text = regex_first(pattern, recipe);
    g_autoptr(GHashTable) no_variables = table_new();
    g_autoptr(Strings) names = text ? words_split(text, no_variables, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++)
        g_hash_table_replace(own, path_join(folder, AT(names, i)), NULL);
}

/* Of an export with no record, buildoff's files are those that its recipe lists, those that any
 * export writes, and copies of the study's files that are still equal to those. */
static GHashTable *own_without_record(const char *folder, const char *recipe, const Strings *fresh,
                                      const char *originals)
{
    GHashTable *own = table_new();
    add_listed(recipe, "patches", "", own);
    add_listed(recipe, "linked_libraries", "preload", own);
    EACH (const char, name, fresh)
        table_set(own, name, NULL);
    g_autofree char *files = path_join(folder, "files");
    g_autoptr(Strings) copies = tree_list(files);
    EACH (const char, name, copies)
        if (have_same_content(files, originals, name) && !path_inside(originals, folder))
            g_hash_table_replace(own, path_join("files", name), NULL);
    return own;
}

/* An export writes all its files within moments, as does a checkout or a copy of it. */
static bool is_edited_without_record(const char *folder, const char *name)
{
    const int64_t moments = INT64_C(5000000000);
    g_autofree char *first = path_join(folder, "source.sha256"), *path = path_join(folder, name);
    struct stat start, own;
    return stat(first, &start) == 0 && lstat(path, &own) == 0 &&
           nanoseconds(own.st_mtim) > nanoseconds(start.st_mtim) + moments;
}

/* The files in `folder` that an earlier export wrote, and that nobody has changed since. */
static Strings *earlier_files(const char *folder, const Strings *fresh, const char *originals)
{
    g_autofree char *record = read_headed(folder, RECORD, RECORD_HEADING),
                    *recipe = record ? NULL : read_headed(folder, "recipe.sh", UNRECORDED_HEADING);
    g_autoptr(GHashTable) own =
        recipe ? own_without_record(folder, recipe, fresh, originals) : table_new();
    g_autoptr(Strings) present = tree_list(folder);
    Strings *earlier = strings_new();
    EACH (const char, name, present) {
        g_autofree char *line =
            record && !path_inside(name, INCOMING) ? line_for(folder, name) : NULL;
        if (line ? strstr(record, line) != NULL
                 : g_hash_table_contains(own, name) && !is_edited_without_record(folder, name))
            strings_add(earlier, name);
    }
    return earlier;
}

static void append_lines(const char *folder, const Strings *names, GString *record)
{
    EACH (const char, name, names) {
        g_autofree char *line = line_for(folder, name);
        g_string_append(record, line);
    }
}

static bool check_nothing_is_lost(const char *folder, const char *written, const Strings *fresh,
                                  const Strings *earlier, GError **error)
{
    EACH (const char, name, fresh) {
        g_autofree char *path = path_join(folder, name);
        if (path_exists(path) && !strings_have(earlier, name) &&
            !have_same_content(folder, written, name))
            return fail(error,
                        "%s is not as buildoff wrote it, and would be lost; move it, or export to "
                        "another folder",
                        path);
    }
    return true;
}

static void remove_with_empty_parents(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    for (bool removed = unlink(path) == 0; removed && strlen(path) > strlen(folder);
         removed = rmdir(path) == 0)
        replace_text(&path, g_path_get_dirname(path));
}

/* All that needs room on the disk comes before the first file is replaced. Until the last one is,
 * the record lists both exports, so that the same command can mend what a kill leaves. */
bool export_finish(const char *folder, const char *originals, GError **error)
{
    g_autofree char *written = path_join(folder, INCOMING, "export"),
                    *record_path = path_join(folder, RECORD),
                    *next_record = path_join(folder, INCOMING, RECORD);
    g_autoptr(Strings) fresh = tree_list(written),
                       earlier = earlier_files(folder, fresh, originals);
    g_autoptr(GString) record = g_string_new(RECORD_HEADING);
    append_lines(written, fresh, record);
    if (!check_nothing_is_lost(folder, written, fresh, earlier, error) ||
        !file_write(next_record, record->str, -1, error))
        return false;
    append_lines(folder, earlier, record);
    if (!file_write(record_path, record->str, -1, error))
        return false;
    for (int moves = 0; moves <= 1; moves++) {
        EACH (const char, name, fresh) {
            g_autofree char *from = path_join(written, name), *to = path_join(folder, name),
                            *parent = g_path_get_dirname(to);
            if (moves ? rename(from, to) != 0 && !fail_errno(error, "cannot write %s", to)
                      : !folder_make(parent, error))
                return false;
        }
    }
    EACH (const char, name, earlier)
        if (!strings_have(fresh, name))
            remove_with_empty_parents(folder, name);
    return rename(next_record, record_path) == 0 ||
           fail_errno(error, "cannot write %s", record_path);
}
