#include "building/shim_folder.h"

#include "base/files.h"
#include "building/shim_rules.h"
#include "process/command.h"

#include <unistd.h>

static bool add_stand_in(const char *folder, const char *name, const char *target, GError **error)
{
    g_autofree char *link = path_join(folder, name);
    return path_exists(link) || link_make(target, link, error);
}

static bool write_folder(const ShimRuleList *rules, const char *folder, GError **error)
{
    g_autofree char *helper = helper_file("buildoff-helper", error);
    g_autofree char *linkers = path_join(folder, SHIM_LINKERS);
    g_autofree char *path = path_join(folder, SHIM_RULES),
                    *linkers_path = path_join(linkers, SHIM_RULES);
    if (!helper || !folder_reset(folder, error) || !folder_make(linkers, error))
        return false;
    g_autofree char *library = helper_file(REDIRECT_LIBRARY, error);
    if (!library || !add_stand_in(folder, REDIRECT_LIBRARY, library, error) ||
        !add_stand_in(folder, REDIRECTED_COMPILER, helper, error) ||
        !add_stand_in(folder, REDIRECTED_LAUNCHER, helper, error) ||
        !add_stand_in(folder, REDIRECTED_LINKER, helper, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    EACH (const ShimRule, rule, rules) {
        g_string_append_printf(text, "%c%s%s%s", rule->kind, rule->name ? rule->name : "",
                               rule->name ? "=" : "", rule->value);
        g_string_append_c(text, '\0');
        if (rule->name &&
            !add_stand_in(rule->kind == RULE_LINKER ? linkers : folder, rule->name, helper, error))
            return false;
    }
    return file_write(path, text->str, (gssize)text->len, error) &&
           file_copy(path, linkers_path, error);
}

/* A folder as wide as /tmp also holds the scratch files of probes. */
static void protect(Arena *arena, const char *folder, ShimRuleList *rules)
{
    ShimRule *rule = arena_make(arena, ShimRule);
    *rule = (ShimRule){RULE_PROTECTED, NULL, folder};
    if (!path_inside(g_get_tmp_dir(), folder))
        list_add(rules, rule);
}

bool shim_install(const Recipe *recipe, const StageFlags *stage, const CompileCache *cache,
                  GHashTable *environment, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    ShimRuleList *rules = shim_rules(arena, recipe, stage);
    if (cache)
        compile_cache_add_rules(cache, rules);
    protect(arena, recipe->project->study->source, rules);
    EACH (const char, linked, recipe->source->linked)
        protect(arena, linked, rules);

    g_autofree char *folder = recipe_plain_path(recipe, BUILD_SHIM);
    const char *path = g_hash_table_lookup(recipe->environment, "PATH");
    g_hash_table_replace(environment, g_strdup("PATH"),
                         g_strconcat(folder, ":", path ? path : "/usr/bin:/bin", NULL));
    table_set(environment, SHIM_VARIABLE, folder);
    g_hash_table_remove(environment, INSIDE_VARIABLE);
    g_autofree char *library = path_join(folder, REDIRECT_LIBRARY);
    environment_preload_last(environment, library);
    /* Bare names, since Makefiles split a path at its spaces. */
    table_set(environment, "CC", recipe->toolchain->family->cc);
    table_set(environment, "CXX", recipe->toolchain->family->cxx);
    return write_folder(rules, folder, error);
}
