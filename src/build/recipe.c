#include "build/recipe.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/overhead.h"
#include "base/words.h"
#include "build/study_files.h"
#include "process/command.h"
#include "toolchain/bolt.h"

/* Raise this when builds made by an earlier version can no longer be used. */
#define BUILD_FORMAT "2"

static const char *const build_variables[] = {"CFLAGS",
                                              "CXXFLAGS",
                                              "CPPFLAGS",
                                              "LDFLAGS",
                                              "LDLIBS",
                                              "LIBS",
                                              "CPATH",
                                              "C_INCLUDE_PATH",
                                              "CPLUS_INCLUDE_PATH",
                                              "LIBRARY_PATH",
                                              "LD_RUN_PATH",
                                              "PKG_CONFIG_PATH",
                                              "CMAKE_BUILD_TYPE",
                                              "CMAKE_PREFIX_PATH",
                                              "SOURCE_DATE_EPOCH",
                                              NULL};

Project *project_new(const Study *study, const char *work, const char *output)
{
    Arena *arena = arena_new();
    Project *project = arena_make(arena, Project);
    *project = (Project){
        .arena = arena,
        .study = study,
        .work = arena_text(arena, work),
        .source_folder = arena_take_text(arena, path_join(work, "sources")),
        .excluded = arena_take_list(arena, strings_new()),
        .sources = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
        .toolchains = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
    };
    strings_add(project->excluded, work);
    strings_add(project->excluded, study->path);
    if (output)
        list_add(project->excluded, path_resolve(output, NULL));
    EACH (const Variant, variant, study->variants)
        strings_add_all(project->excluded, variant->build.patches);
    return project;
}

void project_free(Project *project)
{
    if (project)
        arena_free(project->arena);
}

static const Source *get_source(Project *project, const char *ref, GError **error)
{
    const char *name = ref ? ref : "";
    Source *source = g_hash_table_lookup(project->sources, name);
    if (!source && (source = source_take(project->study, project->source_folder, ref,
                                         project->excluded, error)))
        table_put(project->sources, name,
                  arena_keep(project->arena, source, (GDestroyNotify)source_free));
    return source;
}

static const Toolchain *get_toolchain(Project *project, const char *cc, const char *cxx,
                                      GError **error)
{
    const char *name = arena_printf(project->arena, "%s\n%s", cc, cxx ? cxx : "");
    Toolchain *toolchain = g_hash_table_lookup(project->toolchains, name);
    if (!toolchain && (toolchain = toolchain_find(cc, cxx, project->study->folder, error)))
        table_put(project->toolchains, name,
                  arena_keep(project->arena, toolchain, (GDestroyNotify)toolchain_free));
    return toolchain;
}

/* The C compiler that goes with a C++ one, as clang-19 does with clang++-19. */
static const char *cc_for(Arena *arena, const char *cxx)
{
    GString *cc = g_string_new(cxx);
    if (!g_string_replace(cc, "clang++", "clang", 1) && !g_string_replace(cc, "g++", "gcc", 1))
        g_string_assign(cc, "cc");
    return arena_take_text(arena, g_string_free(cc, false));
}

/* The nearest place that names either compiler decides both. */
static bool choose_toolchain(Project *project, Recipe *recipe, GError **error)
{
    const BuildSpec *spec = recipe->spec;
    const char *const choices[][2] = {
        {spec->cc, spec->cxx},
        {g_hash_table_lookup(spec->env, "CC"), g_hash_table_lookup(spec->env, "CXX")},
        {project->study->cc, project->study->cxx},
        {g_getenv("CC"), g_getenv("CXX")},
    };
    const char *cc = "cc", *cxx = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(choices) && !recipe->compiler_chosen; i++) {
        bool has_cc = choices[i][0] && *choices[i][0];
        cxx = choices[i][1] && *choices[i][1] ? choices[i][1] : NULL;
        if ((recipe->compiler_chosen = has_cc || cxx))
            cc = has_cc ? choices[i][0] : cc_for(project->arena, cxx);
    }
    return (recipe->toolchain = get_toolchain(project, cc, cxx, error));
}

/* A build also depends on the variables and the files of the user's that its commands name. */
static void digest_command(GChecksum *digest, const Project *project, const char *text)
{
    digest_text(digest, text);
    if (!text)
        return;
    g_autoptr(Strings) names = strings_new();
    g_auto(GStrv) inherited = g_listenv();
    for (char **name = inherited; *name; name++)
        if (is_variable_name(*name) && words_mention(text, *name) &&
            !g_strv_contains(reserved_variables, *name) && !g_str_equal(*name, "PWD"))
            strings_addf(names, "%s=%s", *name, g_getenv(*name));
    strings_sort(names);
    digest_strings(digest, names);
    if (strstr(text, "BASELINE_"))
        digest_text(digest, project->baseline_folder);

    g_autoptr(Strings) paths = study_paths_named(project->study, text);
    EACH (const char, path, paths)
        digest_as_source(digest, project->study, path, project->excluded);
}

static void digest_training(GChecksum *digest, const Project *project, const Strings *names)
{
    EACH (const char, name, names) {
        const Workload *workload = FIND(project->study->workloads, name, name);
        digest_text(digest, workload->definition);
        EACH (const Sweep, sweep, workload->sweeps) {
            digest_text(digest, sweep->name);
            digest_strings(digest, sweep->values);
        }
    }
}

static char *make_key(const Recipe *recipe, GError **error)
{
    const Project *project = recipe->project;
    const BuildSpec *spec = recipe->spec;
    g_autoptr(GChecksum) digest = digest_new();
    /* Builds embed their own path, and so cannot be moved or shared. */
    const char *const texts[] = {BUILD_FORMAT, project->work, recipe->name, recipe->source->hash,
                                 recipe->toolchain->identity};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(digest, texts[i]);
    const char *const commands[] = {project->study->configure, project->study->build, spec->flags,
                                    spec->ldflags};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        digest_command(digest, project, commands[i]);
    g_autoptr(Strings) names = table_sorted_keys(spec->env);
    digest_strings(digest, names);
    EACH (const char, name, names)
        digest_command(digest, project, g_hash_table_lookup(spec->env, name));
    for (const char *const *name = build_variables; *name; name++)
        digest_text(digest, g_getenv(*name));
    digest_number(digest, spec->lto);
    digest_number(digest, recipe->compiler_chosen);
    digest_training(digest, project, spec->pgo);
    if (project->study->check)
        digest_command(digest, project, project->study->check);
    if (spec->bolt->len) {
        g_autofree char *bolt = bolt_find(error);
        if (!bolt)
            return NULL;
        digest_text(digest, bolt);
        digest_training(digest, project, spec->bolt);
    }
    EACH (const char, patch, spec->patches)
        if (!digest_file(digest, patch, error))
            return NULL;
    return digest_key(digest);
}

static bool make_environment(Project *project, Recipe *recipe, GError **error)
{
    Arena *arena = project->arena;
    GHashTable *environment = recipe->environment = arena_take_table(arena, environment_inherit());
    const char *const variables[][2] = {
        {"BUILD", arena_printf(arena, "%s/" BUILD_TREE, recipe->folder)},
        {"PREFIX", arena_printf(arena, "%s/" BUILD_PREFIX, recipe->folder)},
        {"BASELINE_BUILD", arena_printf(arena, "%s/" BUILD_TREE, project->baseline_folder)},
        {"BASELINE_PREFIX", arena_printf(arena, "%s/" BUILD_PREFIX, project->baseline_folder)},
        {"STUDY", project->study->folder},
        {"JOBS", arena_printf(arena, "%u", g_get_num_processors())},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        table_set(environment, variables[i][0], variables[i][1]);
    profile_undivert(environment);

    g_autoptr(GHashTable) before = environment_copy(environment);
    g_autoptr(Strings) names = table_sorted_keys(recipe->spec->env);
    EACH (const char, name, names) {
        if (!g_hash_table_contains(before, name))
            table_set(before, name, ""); /* as in LD_LIBRARY_PATH: $PREFIX/lib:$LD_LIBRARY_PATH */
        char *value = words_substitute(g_hash_table_lookup(recipe->spec->env, name), before, error);
        if (!value) {
            g_prefix_error(error, "env %s: ", name);
            return false;
        }
        g_hash_table_replace(environment, g_strdup(name), value);
    }
    return true;
}

static Strings *split_flags(const Recipe *recipe, const char *text, GError **error)
{
    return arena_take_list(recipe->project->arena,
                           words_split(text ? text : "", recipe->environment, error));
}

const Recipe *recipe_make(Project *project, const Variant *variant, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    Arena *arena = project->arena;
    const BuildSpec *spec = &variant->build;
    Recipe *recipe = arena_make(arena, Recipe);
    *recipe = (Recipe){.project = project, .name = variant->name, .spec = spec};
    bool resolved = choose_toolchain(project, recipe, error) &&
                    (recipe->source = get_source(project, spec->ref, error)) &&
                    (recipe->key = arena_take_text(arena, make_key(recipe, error)));
    recipe->folder =
        arena_printf(arena, "%s/builds/%s", project->work, resolved ? recipe->key : "failed");
    if (!project->baseline_folder)
        project->baseline_folder = recipe->folder;
    return resolved && make_environment(project, recipe, error) &&
                   (recipe->flags = split_flags(recipe, spec->flags, error)) &&
                   (recipe->ldflags = split_flags(recipe, spec->ldflags, error))
               ? recipe
               : NULL;
}

char *recipe_path(const Recipe *recipe, const char *name)
{
    return path_join(recipe->folder, name);
}

char *recipe_describe(const Recipe *recipe)
{
    static const char *const lto_names[] = {
        [LTO_FULL] = "LTO", [LTO_THIN] = "ThinLTO", [LTO_OFF] = "LTO off"};
    const BuildSpec *spec = recipe->spec;
    g_autoptr(Strings) parts = strings_new();
    if (recipe->flags->len)
        strings_add(parts, spec->flags);
    if (recipe->ldflags->len)
        strings_addf(parts, "linked with %s", spec->ldflags);
    if (spec->lto != LTO_UNSET)
        strings_add(parts, lto_names[spec->lto]);
    if (spec->pgo->len)
        strings_add(parts, "PGO");
    if (spec->bolt->len)
        strings_add(parts, "BOLT");
    if (spec->ref)
        strings_addf(parts, "at %s", spec->ref);
    EACH (const char, patch, spec->patches)
        strings_add(parts, path_name(patch));
    g_autoptr(Strings) names = table_sorted_keys(spec->env);
    EACH (const char, name, names)
        strings_addf(parts, "%s=%s", name, (const char *)g_hash_table_lookup(spec->env, name));
    return strings_join(parts, ", ");
}

char *recipe_source_digest(const Recipe *recipe)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, recipe->source->hash);
    EACH (const char, patch, recipe->spec->patches)
        digest_file(digest, patch, NULL);
    return digest_key(digest);
}
