#include "export/parts.h"

#include "base/files.h"
#include "building/bolting.h"
#include "building/events.h"
#include "toolchain/bolt.h"

/* With marks where the build's own path was, for build.sh to fill in. */
static bool copy_profile(const Export *export, GError **error)
{
    g_autofree char *from = recipe_path(export->recipe, BUILD_PROFILE),
                    *to = path_join(export->folder, "profile");
    g_autofree char *tree = recipe_path(export->recipe, BUILD_TREE),
                    *mangled = g_strdelimit(g_strdup(tree), "/", '#');
    g_autoptr(Strings) files = tree_list(from);

    EACH (const char, file, files) {
        g_autoptr(GString) name = g_string_new(file);
        g_string_replace(name, mangled, "@MANGLED@", 1);
        g_string_replace(name, tree + 1, "@BUILD@", 1);
        g_autofree char *source = path_join(from, file), *target = path_join(to, name->str);
        if (!g_str_has_suffix(file, ".profraw") && !file_copy_into_folders(source, target, error))
            return false;
    }
    return true;
}

static bool write_weights(const Export *export, GError **error)
{
    g_autoptr(Strings) sums = build_events(export->recipe, LOG_COUNTS);
    strings_sort(sums);
    strings_add(sums, "");
    g_autofree char *text = strings_join(sums, "\n"),
                    *path = path_join(export->folder, "profile.weights");
    return !export->recipe->spec->pgo->len || file_write(path, text, -1, error);
}

static bool copy_bolt_counts(Export *export, GError **error)
{
    g_autoptr(json_t) record = bolting_record(export->recipe);
    const json_t *files = json_object_get(record, "files");
    g_autofree char *folder = path_join(export->folder, "bolt");
    g_autoptr(Strings) links = strings_new();

    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const char *path = json_get_text(file, "path"), *link = json_get_text(file, "link");
        if (!path || path_inside(path, BUILD_DATA))
            continue;
        strings_include(links, link);
        guint number = 0;
        while (!g_str_equal(AT(links, number), link))
            number++;
        g_autoptr(Strings) skipped = json_get_strings(file, "skipped");
        strings_add(export->bolt_files, path);
        strings_addf(export->bolt_counts, "%u", number);
        strings_addf(export->bolt_applied, "%.0f", json_get_number(file, "applied"));
        list_add(export->bolt_skips, bolt_skip_option(skipped));
        g_autofree char *from =
                            path_join(export->recipe->folder, BUILD_LINKS, link, LINK_BOLT_COUNTS),
                        *to = g_strdup_printf("%s/%u.fdata", folder, number);
        if (!file_copy_into_folders(from, to, error))
            return false;
    }
    return true;
}

bool export_profiles(Export *export, GError **error)
{
    Strings **lists[] = {&export->bolt_files, &export->bolt_counts, &export->bolt_applied,
                         &export->bolt_skips};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = arena_take_list(export->arena, strings_new());
    return copy_profile(export, error) && write_weights(export, error) &&
           copy_bolt_counts(export, error);
}
