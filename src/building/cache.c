#include "building/cache.h"

#include "base/files.h"
#include "base/mark.h"
#include "base/overhead.h"

#include <stdio.h>

enum { MOST_SET_ASIDE = 2 };

void finished_clear(Finished *finished)
{
    g_clear_pointer(&finished->seen, inputs_free);
    g_clear_pointer(&finished->used, list_free);
    g_clear_pointer(&finished->trained, list_free);
    g_clear_pointer(&finished->lost, g_free);
}

static json_t *list_programs(const Recipe *recipe)
{
    static const char *const parts[] = {BUILD_TREE, BUILD_PREFIX};
    json_t *programs = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = recipe_path(recipe, parts[i]);
        g_autoptr(Strings) paths = tree_programs(part);
        EACH (const char, path, paths)
            if (g_utf8_validate(path, -1, NULL))
                json_append(programs, json_text(path));
    }
    return programs;
}

/* Paths need not be UTF-8. */
static json_t *escaped_paths(const Strings *paths)
{
    json_t *array = json_array();
    EACH (const char, path, paths) {
        g_autofree char *escaped = g_strescape(path, NULL);
        json_append(array, json_text(escaped));
    }
    return array;
}

bool cache_put(const Recipe *recipe, const Finished *finished, GError **error)
{
    g_autoptr(json_t) record =
        json_pack("{so si si si si so so sb}", "variant", json_text(recipe->name), "functions",
                  finished->pgo.functions, "executed", finished->pgo.executed, "bolt_functions",
                  finished->bolt.functions, "bolt_executed", finished->bolt.executed, "inputs",
                  inputs_to_json(finished->seen), "programs", list_programs(recipe), "partial",
                  finished->lost != NULL);
    json_set(record, "key", json_text(recipe->key));
    if (finished->used)
        json_set(record, "used", escaped_paths(finished->used));
    if (finished->trained)
        json_set(record, "trained", json_strings(finished->trained));
    g_autofree char *path = recipe_path(recipe, BUILD_DONE);
    return json_save(path, record, error);
}

static json_t *load(const Recipe *recipe)
{
    g_autofree char *path = recipe_path(recipe, BUILD_DONE);
    return json_load_file(path, 0, NULL);
}

static char *aside_path(const Recipe *recipe, const char *key)
{
    return g_strdup_printf("%s-%s", recipe->folder, key);
}

bool cache_has_aside(const Recipe *recipe)
{
    g_autofree char *aside = aside_path(recipe, recipe->key);
    return folder_is_marked(aside);
}

/* A step that fails only costs a build, since cache_get checks the key. */
void cache_bring_back(const Recipe *recipe)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autoptr(json_t) record = load(recipe);
    const char *present = json_get_text(record, "key");
    if (g_strcmp0(present, recipe->key) == 0)
        return;
    g_autofree char *other = present ? aside_path(recipe, present) : NULL,
                    *own = aside_path(recipe, recipe->key),
                    *pattern = g_strconcat(recipe->folder_name, "-*", NULL);
    if (other)
        marked_folder_rename(recipe->folder, other, NULL);
    marked_folder_rename(own, recipe->folder, NULL);
    marked_folders_keep(recipe->project->builds, pattern, MOST_SET_ASIDE);
}

Strings *cache_used_paths(const Recipe *recipe)
{
    g_autoptr(json_t) record = load(recipe);
    g_autoptr(Strings) escaped = json_get_strings(record, "used");
    Strings *paths = json_object_get(record, "used") ? strings_new() : NULL;
    EACH (const char, path, escaped)
        list_add(paths, g_strcompress(path));
    return paths;
}

static char *find_loss(const Recipe *recipe, const json_t *record)
{
    static const char *const parts[] = {BUILD_TREE, BUILD_PREFIX, BUILD_LINKS};
    if (json_get_bool(record, "partial"))
        return g_strdup("part of its profile was lost");
    g_autoptr(Strings) paths = json_get_strings(record, "programs");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        list_add(paths, recipe_path(recipe, parts[i]));
    EACH (const char, path, paths)
        if (!path_exists(path))
            return g_strdup_printf("its %s is gone", path_name(path));
    return NULL;
}

bool cache_get(const Recipe *recipe, Finished *finished, char **stale)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autoptr(json_t) record = load(recipe);
    if (g_strcmp0(json_get_text(record, "key"), recipe->key) != 0)
        return false;
    g_autoptr(Inputs) seen = inputs_from_json(json_object_get(record, "inputs"));
    g_autofree char *reason = find_loss(recipe, record);
    if (reason || (reason = recipe_check_seen(recipe, seen))) {
        if (stale)
            *stale = g_steal_pointer(&reason);
        return false;
    }
    *finished = (Finished){
        {json_get_int(record, "functions", 0), json_get_int(record, "executed", 0)},
        {json_get_int(record, "bolt_functions", 0), json_get_int(record, "bolt_executed", 0)},
        g_steal_pointer(&seen),
        NULL,
        json_object_get(record, "trained") ? json_get_strings(record, "trained") : NULL,
        NULL};
    return true;
}

char *cache_note_recipe(const Recipe *recipe)
{
    g_autofree char *subject = g_strconcat("build ", recipe->name, NULL);
    g_autoptr(Inputs) before = inputs_remember(recipe->given, recipe->project->work, subject);
    g_autofree char *change = before ? inputs_compare(before, recipe->given) : NULL;
    const char *source = change ? inputs_digest(before, INPUT_SOURCE) : NULL;
    g_autofree char *file = source && !g_str_equal(source, recipe->source->hash)
                                ? source_first_change(recipe->source, source)
                                : NULL;
    return file ? g_strdup_printf("%s (see %s)", change, file) : g_steal_pointer(&change);
}
