#include "building/work_folder.h"

#include "base/files.h"
#include "base/json.h"
#include "base/mark.h"
#include "helper/protocol.h"
#include "store/store.h"

#include <unistd.h>

#define MOST_SPARE_BYTES 5e9
enum { MOST_SPARE_BUILDS = 12, MOST_SNAPSHOTS = 8, MOST_INPUT_RECORDS = 500 };

static const char *const parts[] = {
    WORK_BUILDS, WORK_SOURCES, WORK_CONFIGURED, WORK_COMPILE_CACHE, WORK_SCRATCH,
    WORK_INPUTS, NULL};

bool path_is_of_work(const char *path, const char *work)
{
    static const char *const files[] = {
        STORE_FILE, WORK_HISTORY_JOURNAL, WORK_TUNE_JOURNAL, WORK_TUNED_VARIANTS, "", NULL};
    const char *relative = path_inside(path, work);
    for (const char *const *part = parts; relative && *part; part++) {
        const char *below = path_inside(relative, *part);
        if (!below)
            continue;
        g_autofree char *entry = g_strndup(path, (size_t)(strchrnul(below, '/') - path));
        return !*below || folder_is_marked(entry) || !path_exists(entry) || is_link(entry);
    }
    return relative && g_strv_contains(files, relative);
}

char *work_scratch(const char *work, const char *name, GError **error)
{
    g_autofree char *folder = path_join(work, WORK_SCRATCH, name);
    return marked_folder_use(folder, error) ? g_steal_pointer(&folder) : NULL;
}

static char *variant_built_in(const char *folder)
{
    g_autofree char *path = path_join(folder, BUILD_DONE);
    g_autoptr(json_t) record = json_load_file(path, 0, NULL);
    return json_dup_text(record, "variant", "");
}

static void prune_builds(const char *builds, int64_t since, const Strings *variants)
{
    g_autoptr(Strings) folders = marked_folders(builds, "*");
    g_autoptr(GHashTable) seen = table_new();
    double bytes = 0;
    int spare = 0;
    EACH (const char, folder, folders) {
        g_autofree char *variant = variant_built_in(folder);
        bool is_latest = table_count(seen, variant) == 1 && strings_have(variants, variant);
        if (is_latest || file_changed_since(folder, since))
            continue;
        if (++spare > MOST_SPARE_BUILDS || (bytes += (double)tree_size(folder)) > MOST_SPARE_BYTES)
            marked_folder_remove(folder, NULL);
    }
}

void work_prune(const char *work, int64_t since, const Strings *variants)
{
    g_autofree char *builds = path_join(work, WORK_BUILDS),
                    *sources = path_join(work, WORK_SOURCES),
                    *configured = path_join(work, WORK_CONFIGURED),
                    *latest = path_join(work, WORK_LATEST);
    prune_builds(builds, since, variants);
    marked_folders_keep(sources, "*", MOST_SNAPSHOTS);
    g_autoptr(Strings) kept = marked_folders(configured, "*");
    EACH (const char, folder, kept) {
        g_autofree char *build = path_join(builds, path_name(folder));
        if (!path_exists(build))
            marked_folder_remove(folder, NULL);
    }
    marked_folder_trim(latest, MOST_INPUT_RECORDS);
}

void work_remove_alias(const char *builds)
{
    g_autofree char *alias = path_join(builds, BUILD_TREE), *target = g_file_read_link(alias, NULL),
                    *build = target ? g_path_get_dirname(target) : NULL;
    if (build && path_inside(build, builds) && g_str_equal(path_name(target), BUILD_TREE))
        unlink(alias);
}

bool work_clean(const char *work, GError **error)
{
    g_autofree char *builds = path_join(work, WORK_BUILDS);
    work_remove_alias(builds);
    for (const char *const *name = parts; *name; name++) {
        g_autofree char *part = path_join(work, *name);
        g_autoptr(Strings) folders = marked_folders(part, "*");
        EACH (const char, folder, folders)
            if (!marked_folder_remove(folder, error))
                return false;
        rmdir(part);
    }
    return true;
}
