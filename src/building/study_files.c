#include "building/study_files.h"

#include "base/files.h"

/* With no link followed, and without those that are only written. They need not exist. `text` may
 * be NULL. */
static Strings *study_paths_named(const Study *study, const char *text)
{
    Strings *paths = strings_new();
    g_autoptr(GRegex) reference = g_regex_new(
        "(?|\"\\$\\{?STUDY\\b\\}?(/[^\"$*?]*)\"|\\$\\{?STUDY\\b\\}?\"?([^\\s\"';&|<>()$*?:,]*))", 0,
        0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(reference, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_autofree char *before = g_strndup(text, (size_t)start);
        if (g_regex_match_simple("(>|\\btee( -a)?) *\"?$", before, 0, 0))
            continue;
        g_autofree char *tail = g_match_info_fetch(match, 1),
                        *named = g_strconcat(study->folder, tail, NULL);
        list_add(paths, g_canonicalize_filename(named, "/"));
    }
    return paths;
}

static void add_starting_with(const char *folder, const char *start, Strings *paths)
{
    g_autoptr(Strings) names = folder_list(folder);
    EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        if (g_str_has_prefix(name, start))
            strings_include(paths, path);
    }
}

/* A name that a variable completes, as in $STUDY/in-$size, stands for all that start so. */
static void add_named(const Study *study, const char *const *texts, size_t count, Strings *paths)
{
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Strings) named = study_paths_named(study, texts[i]);
        EACH (const char, path, named) {
            g_autofree char *folder = g_path_get_dirname(path),
                            *stem = g_strconcat(path_name(path), "$", NULL);
            if (path_exists(path))
                strings_include(paths, path);
            else if (strstr(texts[i], stem))
                add_starting_with(folder, path_name(path), paths);
        }
    }
}

void study_add_build_paths(const Study *study, const BuildSpec *spec, Strings *paths)
{
    const char *const texts[] = {study->configure, study->build, study->check, spec->flags,
                                 spec->ldflags};
    add_named(study, texts, G_N_ELEMENTS(texts), paths);
    g_autoptr(Strings) names = table_sorted_keys(spec->env);
    EACH (const char, name, names)
        add_named(study, (const char *[]){g_hash_table_lookup(spec->env, name)}, 1, paths);
}

void study_add_workload_paths(const Study *study, const Workload *workload, Strings *paths)
{
    g_autofree char *input =
        workload->input && !strchr("/$", *workload->input)
            ? g_strdup_printf(strchr(workload->input, '$') ? "$STUDY/%s" : "\"$STUDY/%s\"",
                              workload->input)
            : g_strdup(workload->input);
    EACH (const ProcessSpec, process, workload->processes) {
        const char *const texts[] = {process->command, process->ready_command,
                                     process->stop_command};
        add_named(study, texts, G_N_ELEMENTS(texts), paths);
    }
    add_named(study, (const char *[]){input}, 1, paths);
    if (input && *input == '/' && is_file(input))
        strings_include(paths, input);
}

char *study_common_folder(const Study *study, const Strings *paths)
{
    char *folder = g_strdup(study->folder);
    EACH (const char, path, paths)
        while (!path_inside(path, folder) && !g_str_equal(folder, "/"))
            replace_text(&folder, g_path_get_dirname(folder));
    return folder;
}
