#include "building/configured.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "base/overhead.h"
#include "building/file_state.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_STATE "folder"
#define RECORD_FILE "record.json"
#define MADE_FOLDER "made"

/* `name` is NULL for the folder itself. */
static char *kept_path(const Recipe *recipe, const char *name)
{
    return path_join(recipe->project->work, WORK_CONFIGURED, recipe->folder_name, name);
}

void configured_forget(const Recipe *recipe)
{
    g_autofree char *record = kept_path(recipe, RECORD_FILE), *folder = kept_path(recipe, NULL);
    if (folder_is_marked(folder))
        unlink(record);
    marked_folder_remove(folder, NULL);
}

static void look_into(const char *top, const char *folder, GHashTable *states)
{
    g_autofree char *whole = path_join(top, folder);
    g_autoptr(Strings) names = folder_list(whole);
    EACH (const char, name, names) {
        g_autofree char *relative = path_join(folder, name), *path = path_join(whole, name);
        struct stat status;
        if (g_str_equal(relative, BUILD_SHIM) || g_str_equal(relative, BUILD_PROFILE) ||
            g_str_equal(relative, BUILD_REPOSITORY) || lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            look_into(top, relative, states);
        g_hash_table_insert(
            states, g_steal_pointer(&relative),
            S_ISDIR(status.st_mode)
                ? g_strdup(FOLDER_STATE)
                : g_strdup_printf("%o %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                  status.st_mode, (int64_t)status.st_size,
                                  nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)));
    }
}

GHashTable *configured_look(const Recipe *recipe)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    GHashTable *states = table_new();
    look_into(recipe->folder, "", states);
    return states;
}

/* `name` is a FileUse, and then a path in the source. A file counts by its content even where it
 * was only looked at, since make goes by its time. */
static char *source_state(const Recipe *recipe, const char *name)
{
    g_autofree char *path = path_join(recipe->source->snapshot, name + 1),
                    *content =
                        !is_folder(path) || *name == FILE_LISTED ? fingerprint_of(path) : NULL;
    return g_strdup_printf("%d %d %s", is_folder(path), access(path, X_OK) == 0,
                           content ? content : "");
}

/* What counts whether or not it was seen to be used: a link's text is no part of a file's state. */
static char *digest_unwatched(const Recipe *recipe)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, inputs_digest(recipe->given, INPUT_PATCHES));
    EACH (const char, entry, recipe->source->listing.entries) {
        g_autofree char *path = path_join(recipe->source->snapshot, entry),
                        *link = g_file_read_link(path, NULL);
        if (link) {
            digest_text(digest, entry);
            digest_text(digest, link);
        }
    }
    return digest_key(digest);
}

static void add_use(const Recipe *recipe, FileUse use, const char *relative, GHashTable *used)
{
    const char *in_source = relative ? path_inside(relative, BUILD_TREE) : NULL;
    g_autofree char *name = in_source ? g_strdup_printf("%c%s", use, in_source) : NULL;
    if (name && !g_hash_table_contains(used, name))
        g_hash_table_insert(used, g_strdup(name), source_state(recipe, name));
}

static void add_uses(const Recipe *recipe, FileUse use, GHashTable *paths, GHashTable *used)
{
    g_autoptr(Strings) all = table_sorted_keys(paths);
    EACH (const char, spelled, all) {
        g_autofree char *plain = g_canonicalize_filename(spelled, "/"),
                        *resolved = trace_resolve(spelled);
        add_use(recipe, use, path_inside(plain, recipe->folder), used);
        add_use(recipe, use, path_inside(resolved, recipe->folder), used);
    }
}

static bool changes_outside(const Recipe *recipe, const Trace *trace)
{
    g_autoptr(Strings) written = table_sorted_keys(trace->written);
    EACH (const char, path, written)
        if (!path_inside(path, recipe->folder) && !file_is_volatile(path) && is_file(path) &&
            file_changed_since(path, trace->began))
            return true;
    return false;
}

static bool copy_entry(const char *from_folder, const char *to_folder, const char *relative,
                       GError **error)
{
    g_autofree char *from = path_join(from_folder, relative), *to = path_join(to_folder, relative),
                    *link = g_file_read_link(from, NULL), *parent = g_path_get_dirname(to);
    if (!tree_remove(to, error) || !folder_make(parent, error))
        return false;
    if (link)
        return link_make(link, to, error);
    return is_folder(from) ? folder_make(to, error)
           : is_file(from) ? file_copy(from, to, error)
                           : fail(error, "cannot copy %s", from);
}

void configured_keep(const Recipe *recipe, GHashTable *before, const Trace *trace)
{
    configured_forget(recipe);
    g_autofree char *kept = kept_path(recipe, NULL);
    if (trace_gap(trace) || trace->killed || changes_outside(recipe, trace) ||
        !marked_folder_use(kept, NULL))
        return;
    g_autoptr(GHashTable) after = configured_look(recipe), used = table_new();
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autoptr(Strings) old = table_sorted_keys(before), new = table_sorted_keys(after),
                       removed = list_new(), made = list_new();
    g_autofree char *folder = kept_path(recipe, MADE_FOLDER),
                    *path = kept_path(recipe, RECORD_FILE);
    EACH (const char, name, old)
        if (!g_hash_table_contains(after, name))
            list_add(removed, name);
    EACH (const char, name, new)
        if (g_strcmp0(g_hash_table_lookup(before, name), g_hash_table_lookup(after, name)) != 0)
            list_add(made, name);
    EACH (const char, name, removed)
        add_use(recipe, FILE_LISTED, name, used);
    EACH (const char, name, made) {
        add_use(recipe, FILE_READ, name, used);
        if (!g_utf8_validate(name, -1, NULL) || !copy_entry(recipe->folder, folder, name, NULL))
            return;
    }
    GHashTable *const sets[] = {trace->opened, trace->looked_at, trace->written, trace->code};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        add_uses(recipe, FILE_READ, sets[i], used);
    add_uses(recipe, FILE_LISTED, trace->listed, used);
    g_autoptr(Inputs) outside = inputs_new();
    recipe_add_seen(recipe, trace, outside);
    g_autofree char *unwatched = digest_unwatched(recipe);
    g_autoptr(json_t) record =
        json_pack("{ss so so so so sI}", "unwatched", unwatched, "used", json_table(used),
                  "removed", json_strings(removed), "made", json_strings(made), "outside",
                  inputs_to_json(outside), "began", (json_int_t)trace->began);
    if (recipe_read_repository(recipe, trace))
        json_set(record, "source", json_text(recipe->source->hash));
    if (folder_make(folder, NULL))
        json_save(path, record, NULL);
}

static bool still_holds(const Recipe *recipe, const json_t *record, const Inputs *outside)
{
    g_autofree char *unwatched = digest_unwatched(recipe);
    const char *source = json_get_text(record, "source");
    if (g_strcmp0(json_get_text(record, "unwatched"), unwatched) != 0 ||
        (source && !g_str_equal(source, recipe->source->hash)))
        return false;
    g_autoptr(GHashTable) used = json_get_table(record, "used");
    g_autoptr(Strings) names = table_sorted_keys(used);
    EACH (const char, name, names) {
        g_autofree char *state = *name ? source_state(recipe, name) : NULL;
        if (g_strcmp0(state, g_hash_table_lookup(used, name)) != 0)
            return false;
    }
    g_autofree char *change = recipe_check_seen(recipe, outside);
    return !change;
}

/* make must find these newer than the source, in their old order, and older than what it makes. */
static void renew_times(const Recipe *recipe, const Strings *made, int64_t began)
{
    enum { SQUEEZE = 100000, CLOCK_TICK_MICROSECONDS = 10000 };
    int64_t now = g_get_real_time() * 1000, latest = now;
    EACH (const char, name, made) {
        g_autofree char *path = recipe_path(recipe, name);
        struct stat status;
        if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
            nanoseconds(status.st_mtim) < began || nanoseconds(status.st_mtim) > now)
            continue;
        int64_t time = now + (nanoseconds(status.st_mtim) - began) / SQUEEZE;
        struct timespec spec = {time / 1000000000, time % 1000000000}, times[] = {spec, spec};
        utimensat(AT_FDCWD, path, times, 0);
        latest = MAX(latest, time);
    }
    g_usleep((gulong)(latest - now) / 1000 + CLOCK_TICK_MICROSECONDS);
}

bool configured_restore(const Recipe *recipe, Inputs *seen, bool *restored, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autofree char *folder = kept_path(recipe, MADE_FOLDER),
                    *path = kept_path(recipe, RECORD_FILE);
    g_autoptr(json_t) record = json_load_file(path, 0, NULL);
    g_autoptr(Inputs) outside = inputs_from_json(json_object_get(record, "outside"));
    if (!(*restored = still_holds(recipe, record, outside)))
        return true;
    g_autoptr(Strings) removed = json_get_strings(record, "removed"),
                       made = json_get_strings(record, "made");
    EACH (const char, name, removed) {
        g_autofree char *gone = recipe_path(recipe, name);
        if (!tree_remove(gone, error))
            return false;
    }
    EACH (const char, name, made) {
        if (!copy_entry(folder, recipe->folder, name, error)) {
            configured_forget(recipe);
            return false;
        }
    }
    renew_times(recipe, made, json_integer_value(json_object_get(record, "began")));
    inputs_merge(seen, outside);
    return true;
}
