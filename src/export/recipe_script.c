#include "export/parts.h"

#include "base/files.h"
#include "base/words.h"
#include "build/bolting.h"
#include "build/build.h"
#include "build/shim_rules.h"
#include "process/tool.h"
#include "toolchain/bolt.h"

typedef struct {
    const Export *export;
    GString *text;
} Script;

/* Quoted, with the paths of this machine turned into build.sh's variables. */
static void append_word(const Script *script, const char *text, bool has_paths)
{
    const Recipe *recipe = script->export->recipe;
    Arena *arena = script->export->arena;
    const Project *project = recipe->project;
    const char *const paths[][2] = {
        {arena_printf(arena, "%s/" BUILD_TREE, recipe->folder), "BUILD"},
        {arena_printf(arena, "%s/" BUILD_PREFIX, recipe->folder), "PREFIX"},
        {arena_printf(arena, "%s/" BUILD_TREE, project->baseline_folder), "BUILD"},
        {arena_printf(arena, "%s/" BUILD_PREFIX, project->baseline_folder), "PREFIX"},
        {arena_printf(arena, "%s/" BUILD_TREE, project->baseline_link), "BUILD"},
        {arena_printf(arena, "%s/" BUILD_PREFIX, project->baseline_link), "PREFIX"},
        {recipe->folder, "STATE"},
        {project->study->folder, "STUDY"}};
    g_autoptr(GString) marked = g_string_new(text ? text : "");
    for (size_t i = 0; has_paths && i < G_N_ELEMENTS(paths); i++)
        g_string_replace(marked, paths[i][0], arena_printf(arena, "\1%s\2", paths[i][1]), 0);
    g_string_replace(marked, SHIM_EVIDENCE_PATH, "/dev/fd/9", 0);
    g_autoptr(GString) word = g_string_new(arena_take_text(arena, g_shell_quote(marked->str)));
    g_string_replace(word, "\1", "'\"$", 0);
    g_string_replace(word, "\2", "\"'", 0);
    g_string_append(script->text, word->str);
}

static void set(const Script *script, const char *name, const char *value)
{
    g_string_append_printf(script->text, "%s=", name);
    append_word(script, value, false);
    g_string_append_c(script->text, '\n');
}

static void set_choice(const Script *script, const char *name, bool value)
{
    set(script, name, value ? "yes" : "no");
}

/* `words` may be NULL. */
static void set_list(const Script *script, const char *name, const Strings *words)
{
    g_string_append_printf(script->text, "%s=(", name);
    for (guint i = 0; words && i < words->len; i++) {
        g_string_append(script->text, i ? " " : "");
        append_word(script, AT(words, i), true);
    }
    g_string_append(script->text, ")\n");
}

/* `flags` is NULL for configuring. */
static void add_stage(const Script *script, const char *name, const StageFlags *flags)
{
    const Recipe *recipe = script->export->recipe;
    const StageFlags *stage = flags ? flags : &(StageFlags){0};
    g_autoptr(Strings) first = strings_new();
    for (const char *const *flag = recipe->toolchain->family->line_flags; flags && *flag; flag++)
        strings_add(first, *flag);
    if (flags && recipe->spec->bolt->len)
        strings_add(flags->link, "-Wl," BOLT_LINK_OPTION);
    g_string_append_printf(script->text, "\nflags_%s() {\n", name);
    set_list(script, "first_flags", first);
    set_list(script, "stage_flags", stage->compile);
    set_list(script, "stage_link_flags", stage->link);
    set_list(script, "shared_link_flags", stage->shared_link);
    set_list(script, "evidence_flags", stage->evidence);
    set(script, "evidence_text", stage->evidence_text);
    g_string_append(script->text, "}\n");
}

/* Where buildoff needs no shell, a variable's value is never split or globbed. */
static void set_command(const Script *script, const char *name, const char *command, bool direct)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(command ? command : ""));
    const char *start = !command                               ? ""
                        : direct && !words_need_shell(command) ? "IFS=; set -f; exec "
                        : strchr(trimmed, '\n')                ? "set -e\n"
                                                               : "";
    set(script, name, arena_printf(script->export->arena, "%s%s", start, trimmed));
}

static void add_server(const Script *script, const ServerSpec *server)
{
    set_command(script, "server", server ? server->start : NULL, true);
    if (!server)
        return;
    set(script, "ready_log", server->ready_log);
    set(script, "ready_port", server->ready_port);
    set_command(script, "ready_command", server->ready_command, false);
    set_command(script, "stop_command", server->stop_command, false);
    set(script, "stop_signal",
        server->stop == STOP_BY_SIGNAL ? sigabbrev_np(server->stop_signal) : NULL);
}

static bool add_run(const Script *script, const Workload *workload, const Params *params,
                    GError **error)
{
    Arena *arena = script->export->arena;
    const Recipe *recipe = script->export->recipe;
    g_autoptr(GHashTable) variables = environment_copy(recipe->environment);
    params_export(params, variables);
    table_set(variables, "DATA", arena_printf(arena, "%s/data", recipe->folder));
    g_autofree char *copies =
        words_substitute(workload->copies ? workload->copies : "1", variables, error);
    g_autofree char *input =
        copies ? words_substitute(workload->input ? workload->input : "/dev/null", variables, error)
               : NULL;
    if (!input)
        return false;
    EACH (const Param, param, params)
        set(script, arena_printf(arena, "parameters[%s]", param->name), param->value);
    set(script, "copies", copies);
    g_autofree char *path = path_resolve(input, recipe->project->study->folder);
    const char *copied = is_file(path) && !path_inside(path, recipe->project->work)
                             ? path_inside(path, script->export->copied_from)
                             : NULL;
    g_string_append(script->text, copied ? "input=$STATE/files/" : "input=");
    append_word(script, copied ? copied : path, !copied);
    g_string_append(script->text, "\ntrain_one\n");
    return true;
}

static bool add_training(const Script *script, const char *name, const Strings *workloads,
                         GError **error)
{
    g_string_append_printf(script->text, "\ntrain_%s() {\n:\n", name);
    EACH (const char, workload_name, workloads) {
        const Workload *workload =
            FIND(script->export->recipe->project->study->workloads, name, workload_name);
        g_string_append(script->text, "parameters=()\n");
        set(script, "workload", workload->name);
        set(script, "user", workload->user);
        set(script, "expect", workload->expect);
        set(script, "reject", workload->reject);
        set_command(script, "setup", workload->commands.setup, false);
        set_command(script, "prepare", workload->commands.prepare, false);
        set_command(script, "run", workload->commands.run, true);
        add_server(script, workload->server);
        ParamsList *combinations = params_combine(script->export->arena, workload->sweeps);
        EACH (const Params, params, combinations)
            if (!add_run(script, workload, params, error))
                return false;
    }
    g_string_append(script->text, "}\n");
    return true;
}

static void add_bolt(const Script *script)
{
    const Recipe *recipe = script->export->recipe;
    g_autoptr(json_t) record = bolting_record(recipe);
    const json_t *files = json_object_get(record, "files");
    g_autoptr(Strings) paths = strings_new(), skips = strings_new();
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path = json_get_text(json_array_get(files, i), "path");
        g_autoptr(Strings) skipped = json_get_strings(json_array_get(files, i), "skipped");
        if (!path || path_inside(path, BUILD_DATA))
            continue;
        list_add(paths, recipe_path(recipe, path));
        list_add(skips, bolt_skip_option(skipped));
    }
    set_list(script, "bolt_files", paths);
    set_choice(script, "keep_symbols", paths->len);
    if (!paths->len)
        return;
    g_autoptr(Strings) instrument = bolt_instrument_options(json_get_bool(record, "watcher")),
                       optimise = bolt_optimise_options();
    g_autofree char *program = bolt_find(NULL);
    set(script, "bolt_program", program);
    set_choice(script, "bolt_watcher", json_get_bool(record, "watcher"));
    set_list(script, "bolt_skips", skips);
    set_list(script, "bolt_instrument", instrument);
    set_list(script, "bolt_optimise", optimise);
}

/* By its name where PATH finds it, so that the script works on other machines. */
static const char *portable(const char *program)
{
    g_autofree char *found = program ? find_real_program(path_name(program)) : NULL;
    return found ? path_name(program) : program;
}

static void add_tools(const Script *script)
{
    static const char *const archivers[] = {"ar", "ranlib", "nm"};
    const Recipe *recipe = script->export->recipe;
    const Toolchain *toolchain = recipe->toolchain;
    const Family *family = toolchain->family;
    Arena *arena = script->export->arena;
    bool generic = g_str_equal(path_name(toolchain->cc), "cc");
    const char *cc = generic ? family->cc : portable(toolchain->cc);
    set(script, "cc", cc);
    set(script, "cxx", generic || !toolchain->cxx ? family->cxx : portable(toolchain->cxx));
    set(script, "compiler_version",
        arena_take_text(arena, tool_line(command_new(cc, "--version", NULL))));
    set(script, "profile_merger",
        family == &clang_family
            ? portable(arena_take_text(arena, family->find_tool(toolchain, "profdata")))
            : NULL);
    g_string_append(script->text, "declare -A archivers=() parameters=()\n");
    for (size_t i = 0; recipe_wants_lto(recipe) && i < G_N_ELEMENTS(archivers); i++)
        set(script, arena_printf(arena, "archivers[%s]", archivers[i]),
            portable(arena_take_text(arena, family->find_tool(toolchain, archivers[i]))));
}

static void add_variant(const Script *script)
{
    const Export *export = script->export;
    const Recipe *recipe = export->recipe;
    const Study *study = recipe->project->study;
    set(script, "variant", recipe->name);
    set(script, "study", export->study);
    g_string_append(script->text, "export STUDY=$STATE/$study\n");
    g_autoptr(Strings) names = table_sorted_keys(recipe->spec->env), flags = strings_new(),
                       machine = strings_new();
    EACH (const char, name, names) {
        g_string_append_printf(script->text, "export %s=", name);
        append_word(script, g_hash_table_lookup(recipe->environment, name), true);
        g_string_append_c(script->text, '\n');
    }
    strings_add_all(flags, recipe->flags);
    if (recipe->toolchain->family == &clang_family)
        strings_add(flags, "-Qunused-arguments");
    EACH (const char, flag, flags)
        if (g_str_has_prefix(flag, "-m") && !g_str_equal(flag, "-mllvm"))
            strings_add(machine, flag);
    set_list(script, "flags", flags);
    set_list(script, "link_flags", recipe->ldflags);
    set_list(script, "runtime_flags", machine);
    set_list(script, "patches", export->patches);
    set(script, "configure", study->configure);
    set(script, "build", study->build);
    set(script, "ref", recipe->spec->ref);
    set(script, "landmark", export->landmark);
    set(script, "stored_counts",
        arena_printf(export->arena, "%" G_GINT64_FORMAT, build_counts_applied(recipe)));
    set_choice(script, "keeps_objects", study->keep->len);
    set_choice(script, "compiles", g_hash_table_size(export->proof->compiled));
    set_choice(script, "lto", recipe_wants_lto(recipe));
    set_choice(script, "pgo", recipe->spec->pgo->len);
}

bool export_recipe(const Export *export, GError **error)
{
    const Recipe *recipe = export->recipe;
    g_autoptr(GString) text = g_string_new("# What build.sh builds, and how it trains.\n");
    Script script = {export, text};
    const StageFlags *instrumented = stage_flags(export->arena, recipe, STAGE_INSTRUMENTED, error);
    if (!instrumented)
        return false;
    add_variant(&script);
    add_tools(&script);
    add_bolt(&script);
    add_stage(&script, "configure", NULL);
    add_stage(&script, "instrumented", instrumented);
    add_stage(&script, "final",
              stage_flags(export->arena, recipe,
                          recipe->spec->pgo->len ? STAGE_WITH_PROFILE : STAGE_PLAIN, NULL));
    g_autofree char *path = path_join(export->folder, "recipe.sh");
    return add_training(&script, "pgo", recipe->spec->pgo, error) &&
           add_training(&script, "bolt", recipe->spec->bolt, error) &&
           file_write(path, text->str, -1, error);
}
