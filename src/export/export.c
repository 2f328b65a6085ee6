#include "export/export.h"

#include "base/digest.h"
#include "base/files.h"
#include "build/cache.h"
#include "build/events.h"
#include "build/study_files.h"
#include "export/parts.h"
#include "process/command.h"

#include <sys/stat.h>

bool export_check_folder(const char *folder, GError **error)
{
    g_autoptr(Strings) names = folder_list(folder);
    if (path_exists(folder) && !is_folder(folder))
        return fail(error, "%s is a file, and not a folder", folder);
    return !names->len ||
           (strings_have(names, "recipe.sh") && strings_have(names, "source.sha256")) ||
           fail(error, "%s holds other files; export to a new or empty folder", folder);
}

static bool copy_scripts(const Export *export, GError **error)
{
    g_auto(GStrv) names = g_strsplit(EXPORTED_FILES, " ", -1);
    g_autofree char *sources = path_join(export->folder, "helper");
    if (!tree_remove(sources, error))
        return false;
    for (char **name = names; *name; name++) {
        bool is_script = g_str_has_suffix(*name, ".sh");
        g_autofree char *from = helper_file(path_name(*name), error),
                        *to =
                            path_join(g_str_has_prefix(*name, "export/") ? export->folder : sources,
                                      path_name(*name));
        if (!from || !file_copy_into_folders(from, to, error) ||
            (is_script && chmod(to, 0755) != 0 && !fail_errno(error, "cannot write %s", to)))
            return false;
    }
    return true;
}

static Strings *needed_files(const Recipe *recipe)
{
    const Study *study = recipe->project->study;
    Strings *paths = strings_new();
    study_add_build_paths(study, recipe->spec, paths);
    EACH (const Workload, workload, study->workloads)
        if (strings_have(recipe->spec->pgo, workload->name) ||
            strings_have(recipe->spec->bolt, workload->name))
            study_add_workload_paths(study, workload, paths);
    /* What was read elsewhere is named by an absolute path, which a copy would not serve. */
    g_autofree char *common = study_common_folder(study, paths);
    g_autoptr(Inputs) inputs = cache_inputs(recipe);
    g_autoptr(Strings) read = inputs_user_files(inputs);
    EACH (const char, path, read)
        if (path_inside(path, common))
            strings_include(paths, path);
    return paths;
}

static bool copy_study_files(Export *export, GError **error)
{
    const Project *project = export->recipe->project;
    g_autoptr(Strings) paths = needed_files(export->recipe), excluded = strings_new();
    g_autofree char *common = study_common_folder(project->study, paths),
                    *files = path_join(export->folder, "files");
    strings_add(excluded, project->work);
    strings_add(excluded, export->folder);
    export->copied_from = arena_text(export->arena, common);
    export->study = arena_take_text(
        export->arena, path_join("files", path_inside(project->study->folder, common)));
    if (!tree_remove(files, error) ||
        !folder_make(arena_take_text(export->arena, path_join(export->folder, export->study)),
                     error))
        return false;
    EACH (const char, path, paths) {
        g_autofree char *target = path_join(files, path_inside(path, common));
        if (!copy_as_source(project->study, path, excluded, false, target, error))
            return false;
    }
    return true;
}

static bool copy_patches(Export *export, GError **error)
{
    g_autofree char *folder = path_join(export->folder, "patches");
    if (!tree_remove(folder, error))
        return false;
    EACH (const char, patch, export->recipe->spec->patches) {
        strings_addf(export->patches, "patches/%u-%s", patch_index + 1, path_name(patch));
        g_autofree char *target = path_join(export->folder, AT(export->patches, patch_index));
        if (!file_copy_into_folders(patch, target, error))
            return false;
    }
    return true;
}

static bool write_checksums(Export *export, GError **error)
{
    const Source *source = export->recipe->source;
    g_autoptr(Strings) compiled = build_events(export->recipe, LOG_SOURCE);
    g_autoptr(GString) sums = g_string_new(NULL);
    EACH (const char, entry, source->listing.entries) {
        g_autofree char *path = path_join(source->snapshot, entry);
        g_autoptr(GMappedFile) file =
            is_file(path) && !strpbrk(entry, "\n\\") ? g_mapped_file_new(path, false, NULL) : NULL;
        if (!file)
            continue;
        g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
        g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
        g_string_append_printf(sums, "%s  ./%s\n", sum, entry);
        if (!export->landmark && compiled->len &&
            g_str_equal(path_name(entry), path_name(AT(compiled, 0))))
            export->landmark = entry;
    }
    g_autofree char *path = path_join(export->folder, "source.sha256");
    return file_write(path, sums->str, -1, error);
}

bool export_write(const Experiment *experiment, const char *variant, const char *measured,
                  const char *folder, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const Proof *proof = experiment_proof(experiment, variant);
    Export export = {.arena = arena,
                     .variant = variant,
                     .preloading = experiment_preloading(experiment, variant),
                     .proof = proof,
                     .recipe = proof->recipe,
                     .folder = folder,
                     .patches = arena_take_list(arena, strings_new())};
    return folder_make(folder, error) && write_checksums(&export, error) &&
           copy_scripts(&export, error) && copy_study_files(&export, error) &&
           copy_patches(&export, error) && export_profiles(&export, error) &&
           export_preload(&export, error) && export_recipe(&export, error) &&
           export_notes(&export, measured, error);
}
