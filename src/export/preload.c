#include "export/parts.h"

#include "base/files.h"
#include "base/progress.h"
#include "binary/object.h"

static bool take_library(Export *export, const char *library, const char *folder, GError **error)
{
    const Recipe *recipe = export->recipe;
    g_autofree char *system = toolchain_library(recipe->toolchain, path_name(library)),
                    *path = *library == '/'        ? path_resolve(library, NULL)
                            : strchr(library, '/') ? NULL
                                                   : g_strdup(system);
    if (!path || path_inside(path, recipe->project->work) || !export->preloading.programs->len) {
        strings_add(export->unlinked, path_name(library));
        progress(
            PROGRESS_WARNING,
            "%s cannot be linked in, since %s; it must be preloaded wherever the build is used",
            path_name(library),
            export->preloading.programs->len ? "it is no installed library and no file of the study"
                                             : "the workloads run no program of the build");
        return true;
    }
    g_autofree char *soname = object_soname(path);
    const char *name = path_name(soname ? soname : library);
    g_autofree char *copy = path_join(folder, name);
    strings_add(export->linked, name);
    return g_strcmp0(path, system) == 0 || file_copy_into_folders(path, copy, error);
}

bool export_preload(Export *export, GError **error)
{
    g_autofree char *folder = path_join(export->folder, "preload");
    export->linked = arena_take_list(export->arena, strings_new());
    export->unlinked = arena_take_list(export->arena, strings_new());

    EACH (const char, library, export->preloading.libraries)
        if (!take_library(export, library, folder, error))
            return false;
    return true;
}
