#include "export/parts.h"

#include "base/files.h"
#include "base/progress.h"
#include "building/cache.h"
#include "building/study_files.h"
#include "git/repository.h"

static Strings *paths_named(const Recipe *recipe)
{
    const Study *study = recipe->project->study;
    Strings *paths = strings_new();
    study_add_build_paths(study, recipe->spec, paths);
    EACH (const Workload, workload, study->workloads)
        if (build_trains_on(recipe->spec, workload))
            study_add_workload_paths(study, workload, paths);
    return paths;
}

/* What was read outside `common` has an absolute path, which a copy would not serve. So has a
 * hidden file such as ~/.pgpass, where $STUDY/../.. happens to make the home folder common. */
static bool is_reached_from_study(const Study *study, const char *path, const char *common,
                                  const Strings *named)
{
    bool is_near = path_inside(path, study->folder);
    EACH (const char, folder, named)
        is_near |= path_inside(path, folder) != NULL;
    g_autofree char *below = g_strconcat("/", path_inside(path, common), "/", NULL);
    return path_inside(path, common) && !strstr(below, "/.git/") &&
           (is_near || !strstr(below, "/."));
}

/* Where nothing could be watched, only a file that the study names outright is sure to be meant. */
static Strings *unwatched_paths(const Recipe *recipe, const Strings *named)
{
    Strings *paths = strings_new();
    EACH (const char, path, named)
        if (is_file(path) && !git_ignores(path))
            strings_add(paths, path);
    if (named->len)
        progress(PROGRESS_WARNING,
                 "buildoff could not see what %s reads, so the export has only the files that the "
                 "study names, and git does not ignore",
                 recipe->name);
    return paths;
}

bool export_study_files(Export *export, GError **error)
{
    enum { MOST_NAMED = 8 };
    const Study *study = export->recipe->project->study;
    g_autoptr(Strings) named = paths_named(export->recipe), used = cache_used_paths(export->recipe),
                       copied = strings_new();
    const char *common = export->copied_from =
        arena_take_text(export->arena, study_common_folder(study, named));
    export->study =
        arena_take_text(export->arena, path_join("files", path_inside(study->folder, common)));
    used = used ? used : unwatched_paths(export->recipe, named);
    EACH (const char, path, used) {
        if (!is_reached_from_study(study, path, common, named) || g_str_equal(path, study->path))
            continue;
        g_autofree char *name = path_join("files", path_inside(path, common)),
                        *target = path_join(export->folder, name);
        if (is_folder(path))
            strings_add(export->folders, name);
        else if (file_copy_into_folders(path, target, error))
            list_add(copied, path_for_people(path));
        else
            return false;
    }
    g_autofree char *list = strings_join_some(copied, MOST_NAMED);
    if (copied->len)
        progress(PROGRESS_STEP, "the export carries what building and training read: %s", list);
    return true;
}
