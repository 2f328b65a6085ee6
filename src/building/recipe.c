#include "building/recipe.h"

#include "base/cpus.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/overhead.h"
#include "base/words.h"
#include "building/plain_path.h"

#include "base/mark.h"
#include "base/passwords.h"
#include "process/command.h"
#include "toolchain/bolt.h"
#include "toolchain/discovery.h"

/* Raise this when builds made by an earlier version can no longer be used. */
#define BUILD_FORMAT "6"
#define INPUT_TAGS "the version that git gives"

Project *project_new(const Study *study, const char *work, const char *output)
{
    Arena *arena = arena_new();
    Project *project = arena_make(arena, Project);
    *project = (Project){
        .arena = arena,
        .study = study,
        .work = arena_text(arena, work),
        .source_folder = arena_take_text(arena, path_join(work, WORK_SOURCES)),
        .excluded = arena_take_list(arena, strings_new()),
        .sources = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
        .toolchains = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
    };
    project->builds = arena_printf(arena, "%s/" WORK_BUILDS, work);
    project->plain_builds = arena_take_text(arena, plain_path_to(project->builds));
    project->alias = arena_printf(arena, "%s/" BUILD_TREE, project->builds);
    project->baseline_link = arena_printf(arena, "%s/" WORK_LATEST "/baseline", work);
    project->environment = arena_take_table(arena, environment_for_steps());
    table_set(project->environment, "STUDY", study->folder);
    table_set(project->environment, "JOBS", arena_printf(arena, "%d", cpus_available()));
    profile_undivert(project->environment);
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

static gboolean has_hash(void *ref, void *source, void *hash)
{
    return g_str_equal(((const Source *)source)->hash, hash);
}

bool project_drop_source(Project *project, const Source *source, GError **error)
{
    g_hash_table_foreach_remove(project->sources, has_hash, source->hash);
    return marked_folder_remove(source->folder, error);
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

static void set_folders(GHashTable *environment, const char *own, const char *baseline)
{
    const char *const variables[][3] = {{"BUILD", own, BUILD_TREE},
                                        {"PREFIX", own, BUILD_PREFIX},
                                        {"BASELINE_BUILD", baseline, BUILD_TREE},
                                        {"BASELINE_PREFIX", baseline, BUILD_PREFIX}};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_hash_table_replace(environment, g_strdup(variables[i][0]),
                             path_join(variables[i][1], variables[i][2]));
}

/* `env` may also hand on a variable that steps do not get otherwise, as by TERM: $TERM. */
static GHashTable *make_environment(const Project *project, GHashTable *env, const char *own,
                                    const char *baseline, GError **error)
{
    g_autoptr(GHashTable) environment = environment_copy(project->environment),
                          known = environment_inherit();
    for (const char *const *name = build_folder_variables; *name; name++) {
        g_hash_table_remove(environment, *name);
        g_hash_table_remove(known, *name);
    }
    if (project->study->build)
        set_folders(environment, own, baseline);
    for (const char *const *name = reserved_variables; *name; name++)
        if (g_hash_table_contains(environment, *name))
            table_set(known, *name, g_hash_table_lookup(environment, *name));
    g_autoptr(Strings) names = table_sorted_keys(env);
    EACH (const char, name, names) {
        if (!g_hash_table_contains(known, name))
            table_set(known, name, ""); /* as in LD_LIBRARY_PATH: $PREFIX/lib:$LD_LIBRARY_PATH */
        char *value = words_substitute(g_hash_table_lookup(env, name), known, error);
        if (!value) {
            g_prefix_error(error, "env %s: ", name);
            return NULL;
        }
        passwords_learn_setting(name, value);
        g_hash_table_replace(environment, g_strdup(name), value);
    }
    return g_steal_pointer(&environment);
}

/* The recipe's folder lies within the user's repository, as a rule, and git must not look that far
 * up. The plain path has no colon, which would part it in two. */
static GHashTable *environment_in_folder(const Recipe *recipe, GHashTable *env,
                                         const char *baseline, GError **error)
{
    static const char ceilings[] = "GIT_CEILING_DIRECTORIES";
    GHashTable *environment =
        make_environment(recipe->project, env, recipe->folder, baseline, error);
    if (environment)
        g_hash_table_replace(
            environment, g_strdup(ceilings),
            g_strjoin(":", recipe->plain_folder, g_hash_table_lookup(environment, ceilings), NULL));
    return environment;
}

GHashTable *recipe_run_environment(const Recipe *recipe, const RunSpec *spec, GError **error)
{
    GHashTable *environment =
        environment_in_folder(recipe, spec->env, recipe->project->baseline_folder, error);
    if (environment)
        table_set_all(environment, spec->vars);
    return environment;
}

static void add_training(Inputs *inputs, const Study *study, const char *what, const Strings *names)
{
    g_autoptr(GChecksum) digest = digest_new();
    EACH (const char, name, names) {
        const Workload *workload = FIND(study->workloads, name, name);
        digest_text(digest, workload->definition);
        EACH (const Sweep, sweep, workload->sweeps) {
            digest_text(digest, sweep->name);
            digest_strings(digest, sweep->values);
        }
    }
    inputs_add(inputs, what, g_checksum_get_string(digest));
}

static bool add_flags(Inputs *inputs, const char *what, const char *text, GHashTable *environment,
                      GError **error)
{
    g_autoptr(Strings) words = words_split(text ? text : "", environment, error);
    g_autoptr(GChecksum) digest = digest_new();
    digest_strings(digest, words);
    inputs_add(inputs, what, g_checksum_get_string(digest));
    return words;
}

static bool add_given(const Recipe *recipe, Inputs *inputs, GError **error)
{
    const Project *project = recipe->project;
    const Study *study = project->study;
    const BuildSpec *spec = recipe->spec;
    /* Its own folder is named after the key, and so cannot be part of it. */
    g_autoptr(GHashTable) environment =
        make_environment(project, spec->env, "own", "baseline", error);
    g_autofree char *bolt = environment && spec->bolt->len ? bolt_find(error) : NULL;
    if (!environment || (spec->bolt->len && !bolt))
        return false;
    g_autofree char *lto = g_strdup_printf("%d", spec->lto),
                    *compiler = g_strdup_printf("%s %d", recipe->toolchain->identity,
                                                recipe->compiler_chosen);
    /* Builds embed their own path, and so cannot be moved or renamed. */
    const char *const given[][2] = {{"buildoff's way to build", BUILD_FORMAT},
                                    {"the work folder", project->work},
                                    {"its name", recipe->name},
                                    {"the compiler", compiler},
                                    {"BOLT", bolt},
                                    {"'configure'", study->configure},
                                    {"'build'", study->build},
                                    {"'check'", study->check},
                                    {"'lto'", lto}};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        inputs_add(inputs, given[i][0], given[i][1]);
    inputs_add_variables(inputs, environment);
    /* What the study itself takes from an address is an input after all. */
    g_autoptr(Strings) names = table_sorted_keys(spec->env);
    EACH (const char, name, names)
        if (variable_is_address(name))
            inputs_add(inputs, name, g_hash_table_lookup(environment, name));
    if (!add_flags(inputs, "'flags'", spec->flags, environment, error) ||
        !add_flags(inputs, "'ldflags'", spec->ldflags, environment, error))
        return false;
    add_training(inputs, study, "the training for PGO", spec->pgo);
    add_training(inputs, study, "the training for BOLT", spec->bolt);
    if (build_is_trained(spec) && g_hash_table_size(spec->vars)) {
        g_autoptr(GChecksum) vars = digest_new();
        digest_table(vars, spec->vars);
        inputs_add(inputs, "the 'vars' that it trains with", g_checksum_get_string(vars));
    }
    return true;
}

static bool add_text(const Recipe *recipe, Inputs *inputs, GError **error)
{
    g_autoptr(GChecksum) patches = digest_new();
    EACH (const char, patch, recipe->spec->patches)
        if (!digest_file(patches, patch, error))
            return false;
    inputs_add(inputs, INPUT_PATCHES, g_checksum_get_string(patches));
    inputs_add_digest(inputs, INPUT_SOURCE, recipe->source->hash);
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
    Inputs *given = arena_keep(arena, inputs_new(), (GDestroyNotify)inputs_free);
    Recipe *recipe = arena_make(arena, Recipe);
    *recipe = (Recipe){.project = project, .name = variant->name, .spec = spec, .given = given};
    bool builds = project->study->build, resolved = true;
    if (builds)
        resolved = choose_toolchain(project, recipe, error) &&
                   (recipe->source = get_source(project, spec->ref, error)) &&
                   add_given(recipe, given, error);
    else
        inputs_add(given, "its name", recipe->name);
    recipe->folder_name = resolved ? arena_take_text(arena, inputs_key(given)) : "failed";
    resolved = resolved && (!builds || add_text(recipe, given, error));
    recipe->key = arena_take_text(arena, inputs_key(given));
    recipe->folder = arena_printf(arena, "%s/%s", project->builds, recipe->folder_name);
    recipe->plain_folder = arena_printf(arena, "%s/%s", project->plain_builds, recipe->folder_name);
    if (!project->baseline_folder)
        project->baseline_folder = recipe->folder;
    if (!project->tags && recipe->source)
        project->tags = arena_take_text(arena, source_tags(project->study, recipe->source->commit));
    const char *baseline = recipe_places(recipe).baseline ? project->baseline_link : recipe->folder;
    return resolved &&
                   (recipe->environment = arena_take_table(
                        arena, environment_in_folder(recipe, spec->env, baseline, error))) &&
                   (recipe->flags = split_flags(recipe, spec->flags, error)) &&
                   (recipe->ldflags = split_flags(recipe, spec->ldflags, error))
               ? recipe
               : NULL;
}

char *recipe_start_folder(const Recipe *recipe)
{
    const Study *study = recipe->project->study;
    return study->build ? recipe_path(recipe, BUILD_TREE) : g_strdup(study->folder);
}

Places recipe_places(const Recipe *recipe)
{
    const Project *project = recipe->project;
    return (Places){
        project->work, project->study->folder,
        g_str_equal(recipe->folder, project->baseline_folder) ? NULL : project->baseline_folder};
}

static bool has_path_inside(GHashTable *paths, const Recipe *recipe, const char *name)
{
    g_autofree char *folder = recipe_path(recipe, name);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);)
        if (path_inside(path, folder))
            return true;
    return false;
}

bool recipe_read_repository(const Recipe *recipe, const Trace *trace)
{
    return has_path_inside(trace->read, recipe, BUILD_REPOSITORY);
}

static const char *tags_as_input(const Recipe *recipe)
{
    return recipe->project->tags ? recipe->project->tags : "no repository";
}

void recipe_add_seen(const Recipe *recipe, const Trace *trace, Inputs *seen)
{
    inputs_add_files(seen, trace, recipe_places(recipe));
    if (recipe_read_repository(recipe, trace) ||
        has_path_inside(trace->looked_at, recipe, BUILD_TREE "/.git"))
        inputs_add_digest(seen, INPUT_TAGS, tags_as_input(recipe));
}

char *recipe_check_seen(const Recipe *recipe, const Inputs *seen)
{
    const char *tags = inputs_digest(seen, INPUT_TAGS);
    return tags && !g_str_equal(tags, tags_as_input(recipe))
               ? g_strdup(INPUT_TAGS " changed")
               : inputs_check_files(seen, recipe_places(recipe));
}

char *recipe_path(const Recipe *recipe, const char *name)
{
    return path_join(recipe->folder, name);
}

char *recipe_plain_path(const Recipe *recipe, const char *name)
{
    return path_join(recipe->plain_folder, name);
}

const char *recipe_project_path(const Recipe *recipe, const char *path)
{
    const Project *project = recipe->project;
    const char *own = path_inside(path, recipe->folder);
    if (own)
        return path_inside(own, BUILD_TREE) ? path_inside(own, BUILD_TREE) : own;
    if (!recipe->source || path_inside(path, project->work))
        return NULL;
    EACH (const char, folder, recipe->source->linked)
        if (path_inside(path, folder) && g_str_has_suffix(path, ".o"))
            return path;
    return path_inside(path, project->study->source);
}

static void add_assignments(Strings *parts, GHashTable *variables)
{
    g_autoptr(Strings) names = table_sorted_keys(variables);
    EACH (const char, name, names)
        strings_addf(parts, "%s=%s", name, (const char *)g_hash_table_lookup(variables, name));
}

char *recipe_describe(const Recipe *recipe, const RunSpec *run)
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
    add_assignments(parts, spec->env);
    add_assignments(parts, run->vars);
    EACH (const char, library, run->preload)
        strings_addf(parts, "preloading %s", library);
    g_autofree char *description = strings_join(parts, ", ");
    return passwords_mask(description);
}

char *recipe_source_digest(const Recipe *recipe)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, recipe->source ? recipe->source->hash : NULL);
    EACH (const char, patch, recipe->spec->patches)
        digest_file(digest, patch, NULL);
    return digest_key(digest);
}
