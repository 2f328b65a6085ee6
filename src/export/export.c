#include "export/export.h"

#include "base/digest.h"
#include "base/files.h"
#include "building/events.h"
#include "export/folder.h"
#include "export/parts.h"
#include "process/command.h"
#include "process/interrupt.h"

#include <sys/stat.h>

static bool copy_scripts(const Export *export, GError **error)
{
    g_auto(GStrv) names = g_strsplit(EXPORTED_FILES, " ", -1);
    for (char **name = names; *name; name++) {
        bool is_script = g_str_has_suffix(*name, ".sh");
        g_autofree char *installed = path_join("sources", *name),
                        *from = helper_file(installed, error),
                        *to = path_join(export->folder, g_str_has_prefix(*name, "export/")
                                                            ? path_name(*name)
                                                            : *name);
        if (!from || !file_copy_into_folders(from, to, error) ||
            (is_script && chmod(to, 0755) != 0 && !fail_errno(error, "cannot write %s", to)))
            return false;
    }
    return true;
}

static bool copy_patches(Export *export, GError **error)
{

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
                     .folder = arena_take_text(arena, export_begin(folder, error)),
                     .folders = arena_take_list(arena, strings_new()),
                     .needed = arena_take_list(arena, strings_new()),
                     .needed_to_train = arena_take_list(arena, strings_new()),
                     .patches = arena_take_list(arena, strings_new())};
    bool written = export.folder && write_checksums(&export, error) &&
                   copy_scripts(&export, error) && export_study_files(&export, error) &&
                   copy_patches(&export, error) && export_profiles(&export, error) &&
                   export_preload(&export, error) && export_recipe(&export, error) &&
                   export_notes(&export, measured, error) && interrupt_check(error) &&
                   export_finish(folder, export.copied_from, error);
    export_tidy(folder);
    return written;
}
