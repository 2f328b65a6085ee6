#include "export/parts.h"

#include "base/files.h"
#include "base/words.h"
#include "binary/link_map.h"
#include "building/bolting.h"
#include "building/events.h"
#include "building/shim_rules.h"
#include "building/stage.h"
#include "export/blanks.h"
#include "export/training_plan.h"
#include "process/tool.h"
#include "toolchain/bolt.h"

typedef struct {
    const Export *export;
    GString *text;
    Blanks *blanks;
    Strings *needed;                /* gets the variables that what is written needs */
    const Strings *flags, *ldflags; /* the variant's, with blanks */
} Script;

static void append_quoted(const Script *script, const char *text, size_t length)
{
    g_autofree char *part = g_strndup(text, length), *quoted = g_shell_quote(part);
    g_string_append(script->text, quoted);
}

/* The variable of build.sh for the path of this machine that `*text` starts with, which is then
 * passed over; or NULL. */
static const char *take_path(const Recipe *recipe, const char **text)
{
    const Project *project = recipe->project;
    const char *const paths[][3] = {{recipe->folder, "/" BUILD_TREE, "BUILD"},
                                    {recipe->folder, "/" BUILD_PREFIX, "PREFIX"},
                                    {project->baseline_folder, "/" BUILD_TREE, "BUILD"},
                                    {project->baseline_folder, "/" BUILD_PREFIX, "PREFIX"},
                                    {project->baseline_link, "/" BUILD_TREE, "BUILD"},
                                    {project->baseline_link, "/" BUILD_PREFIX, "PREFIX"},
                                    {recipe->folder, "", "STATE"},
                                    {recipe->plain_folder, "", "STATE"},
                                    {project->study->folder, "", "STUDY"}};
    for (size_t i = 0; **text == '/' && i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *path = g_strconcat(paths[i][0], paths[i][1], NULL);
        const char *rest = g_str_has_prefix(*text, path) ? *text + strlen(path) : NULL;
        if (rest && (!*rest || !(g_ascii_isalnum(*rest) || strchr("._-", *rest)))) {
            *text = rest;
            return paths[i][2];
        }
    }
    return NULL;
}

/* Every byte of `text` is quoted, so that none can mean anything to the shell. */
static void append_word(const Script *script, const char *text, bool has_paths)
{
    const char *start = blanks_for_passwords(script->blanks, text ? text : ""), *next = start;
    while (*next) {
        const char *end = next,
                   *variable = has_paths ? take_path(script->export->recipe, &next) : NULL,
                   *blank = variable ? NULL : blank_take(script->blanks, &next, script->needed);
        if (!variable && !blank) {
            next++;
            continue;
        }
        append_quoted(script, start, (size_t)(end - start));
        g_string_append_printf(script->text, "\"%s%s\"", variable ? "$" : "",
                               variable ? variable : blank);
        start = next;
    }
    append_quoted(script, start, strlen(start));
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

/* By its name where PATH finds that very program, so that the script works on other machines. */
static const char *portable(const char *program)
{
    g_autofree char *found = program ? find_real_program(path_name(program)) : NULL,
                    *theirs = found ? path_resolve(found, NULL) : NULL,
                    *own = found ? path_resolve(program, NULL) : NULL;
    return own && g_strcmp0(own, theirs) == 0 ? path_name(program) : program;
}

static void add_rule(const Script *script, const ShimRule *rule)
{
    const Toolchain *toolchain = script->export->recipe->toolchain;
    g_string_append_printf(script->text, "%s %c ",
                           !rule->name                 ? "rule"
                           : rule->kind == RULE_REFUSE ? "refusal"
                                                       : "stand_in",
                           rule->kind);
    if (rule->name) {
        append_word(script, rule->name, false);
        g_string_append_c(script->text, ' ');
    }
    if (rule->kind == RULE_COMPILER)
        g_string_append(script->text,
                        g_str_equal(rule->value, toolchain->cc) ? "\"$cc\"" : "\"$cxx\"");
    else if (rule->kind == RULE_RUNTIME)
        g_string_append(script->text, "\"$here/" PROFILE_RUNTIME "\"");
    else if (rule->kind == RULE_REAL_LINK && is_lto_job_count(rule->value))
        g_string_append_printf(script->text, "%.*s=\"$JOBS\"", (int)strcspn(rule->value, "="),
                               rule->value);
    else if (rule->name && rule->kind != RULE_REFUSE)
        append_word(script, portable(rule->value), false);
    else
        append_word(script, rule->value, true);
    g_string_append_c(script->text, '\n');
}

/* A word that is only a blank vanishes where its variable is empty. */
static void add_own_flags(const Script *script, RuleKind kind, const Strings *words)
{
    EACH (const char, word, words) {
        g_string_append_printf(script->text, "flag %c ", kind);
        append_word(script, word, true);
        g_string_append_c(script->text, '\n');
    }
}

/* `flags` is NULL for configuring. */
static void add_stage(const Script *script, const char *name, const StageFlags *flags,
                      bool for_bolt)
{
    /* buildoff gives BOLT a second link, with symbols and relocations. Here there is one. */
    static const ShimRule bolt_rules[] = {{RULE_REAL_LINK, NULL, "-Wl," BOLT_LINK_OPTION},
                                          {RULE_DROP, NULL, "-s"},
                                          {RULE_DROP, NULL, "-Wl,-s"},
                                          {RULE_DROP, NULL, "-Wl,--strip-all"}};
    Arena *arena = script->export->arena;
    const Recipe *recipe = script->export->recipe;
    const char *stale_flag = recipe->toolchain->family->stale_flag;
    /* So that the same inputs give the same bytes in any folder. */
    const char *const same_bytes[] = {
        arena_printf(arena, "-fdebug-prefix-map=%s/" BUILD_TREE "=.", recipe->folder),
        "-gno-record-gcc-switches"};
    const ShimRuleList *rules = shim_rules(arena, recipe, flags);
    g_string_append_printf(script->text, "\nrules_%s() {\n", name);
    add_own_flags(script, RULE_FLAG, script->flags);
    add_own_flags(script, RULE_LINK_FLAG, script->ldflags);
    EACH (const ShimRule, rule, rules)
        if (!(rule->kind == RULE_FLAG && strings_have(recipe->flags, rule->value)) &&
            rule->kind != RULE_LINK_FLAG)
            add_rule(script, rule);
    for (size_t i = 0; flags && i < G_N_ELEMENTS(same_bytes); i++)
        add_rule(script, &(ShimRule){RULE_REAL_COMPILE, NULL, same_bytes[i]});
    if (flags && flags->evidence_text && stale_flag)
        add_rule(script, &(ShimRule){RULE_REAL_COMPILE, NULL, stale_flag});
    for (size_t i = 0; for_bolt && i < G_N_ELEMENTS(bolt_rules); i++)
        add_rule(script, &bolt_rules[i]);
    g_string_append(script->text, "}\n");
}

static void set_command(const Script *script, const char *name, const char *command)
{
    set(script, name, script_for_command(script->export->arena, command, false));
}

static void set_plan(const Script *script, const Workload *workload)
{
    const Strings *plan = training_plan(script->export->arena, workload);
    g_string_append(script->text, "processes=(\n");
    for (guint i = 0; i < plan->len; i += 2) {
        g_string_append_printf(script->text, "    %s ", AT(plan, i));
        append_word(script, AT(plan, i + 1), false);
        g_string_append_c(script->text, '\n');
    }
    g_string_append(script->text, ")\n");
}

static bool add_run(const Script *script, const Workload *workload, const Params *params,
                    GError **error)
{
    Arena *arena = script->export->arena;
    const Recipe *recipe = script->export->recipe;
    g_autoptr(GHashTable) variables = environment_copy(recipe->environment), own = table_new();
    GHashTable *const both[] = {variables, own};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        table_set_all(both[i], recipe->spec->vars);
        params_export(params, both[i]);
        table_set(both[i], "DATA", arena_printf(arena, "%s/data", recipe->folder));
        EACH (const ProcessSpec, service, workload->services)
            table_set(
                both[i], service->data_variable,
                arena_printf(arena, "%s/%s", recipe->folder, training_data_name(arena, service)));
    }
    const char *folder = recipe->project->study->folder,
               *written = workload->input ? workload->input : "/dev/null",
               *copies = blanks_substitute(script->blanks,
                                           workload->copies ? workload->copies : "1", own, error),
               *named = copies ? blanks_substitute(script->blanks, written, own, error) : NULL;
    g_autofree char *input = named ? words_substitute(written, variables, error) : NULL;
    if (!input)
        return false;
    g_autoptr(Strings) settings = strings_new(), vars = table_sorted_keys(recipe->spec->vars);
    EACH (const char, name, vars)
        strings_addf(settings, "%s=%s", name, (const char *)g_hash_table_lookup(own, name));
    EACH (const Param, param, params)
        strings_addf(settings, "%s=%s", param->name, param->value);
    set_list(script, "parameters", settings);
    set(script, "copies", copies);
    g_autofree char *path = path_resolve(input, folder);
    const char *inside = path_inside(path, script->export->copied_from),
               *copy = inside ? arena_printf(arena, "%s/files/%s", script->export->folder, inside)
                              : NULL;
    bool is_copied = copy && is_file(copy);
    g_string_append(script->text, is_copied ? "input=$STATE/files/" : "input=");
    append_word(script,
                is_copied                   ? inside
                : g_path_is_absolute(input) ? named
                                            : arena_printf(arena, "%s/%s", folder, named),
                !is_copied);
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
        set(script, "workload", workload->name);
        set(script, "expect", workload->expect);
        set(script, "reject", workload->reject);
        set_plan(script, workload);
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
    const Export *export = script->export;
    set_list(script, "bolt_files", export->bolt_files);
    if (!export->bolt_files->len)
        return;
    g_autoptr(json_t) record = bolting_record(export->recipe);
    g_autoptr(Strings) instrument = bolt_instrument_options(json_get_bool(record, "watcher")),
                       optimise = bolt_optimise_options();
    g_autofree char *program = bolt_find(NULL);
    set(script, "bolt_program", program);
    set_choice(script, "bolt_watcher", json_get_bool(record, "watcher"));
    set(script, "bolt_applied_text", BOLT_APPLIED_TEXT);
    set_list(script, "bolt_counts", export->bolt_counts);
    set_list(script, "bolt_applied", export->bolt_applied);
    set_list(script, "bolt_skips", export->bolt_skips);
    set_list(script, "bolt_instrument", instrument);
    set_list(script, "bolt_optimise", optimise);
}

static void add_tools(const Script *script)
{
    const Recipe *recipe = script->export->recipe;
    const Toolchain *toolchain = recipe->toolchain;
    const Family *family = toolchain->family;
    Arena *arena = script->export->arena;
    bool generic = g_str_equal(portable(toolchain->cc), "cc");
    const char *cc = generic ? family->cc : portable(toolchain->cc);
    set(script, "cc", cc);
    set(script, "cxx", generic || !toolchain->cxx ? family->cxx : portable(toolchain->cxx));
    set(script, "compiler_version",
        arena_take_text(arena, tool_line(command_new(cc, "--version", NULL))));
    set(script, "profile_merger",
        family == &clang_family
            ? portable(arena_take_text(arena, family->find_tool(toolchain, "profdata")))
            : NULL);
}

static bool installs_its_own_path(const char *prefix, const Strings *files)
{
    EACH (const char, name, files) {
        g_autofree char *path = path_join(prefix, name), *target = g_file_read_link(path, NULL);
        g_autoptr(GMappedFile) file = target ? NULL : g_mapped_file_new(path, false, NULL);
        if (target ? strstr(target, prefix) != NULL
                   : file && g_mapped_file_get_length(file) &&
                         memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                                prefix, strlen(prefix)))
            return true;
    }
    return false;
}

/* What build.sh needs to know for DESTDIR. */
static void add_installation(const Script *script)
{
    const Recipe *recipe = script->export->recipe;
    g_autofree char *prefix = recipe_path(recipe, BUILD_PREFIX),
                    *tree = recipe_path(recipe, BUILD_TREE);
    g_autoptr(Strings) installed = tree_list(prefix), own = list_new();
    EACH (const OwnFile, file, script->export->proof->files)
        if (path_inside(file->path, tree))
            list_add(own, path_inside(file->path, recipe->folder));
    set_choice(script, "installs", installed->len);
    set_choice(script, "holds_prefix", installs_its_own_path(prefix, installed));
    set_list(script, "measured_files", own);
}

static void add_preload(const Script *script)
{
    const Export *export = script->export;
    g_autoptr(Strings) options = strings_new(), links = strings_new(), files = list_new();
    EACH (const char, name, export->linked)
        strings_addf(options, LINK_LIBRARY_OPTION, name);
    EACH (const OwnFile, file, export->preloading.programs) {
        const char *path = path_inside(file->path, export->recipe->folder);
        strings_include(links, path_name(file->link->name));
        if (!path_inside(path, BUILD_DATA))
            list_add(files, path);
    }
    set_list(script, "linked_libraries", export->linked);
    set_list(script, "unlinked_libraries", export->unlinked);
    set_list(script, "library_options", options);
    set_list(script, "library_links", links);
    set_list(script, "library_users", files);
}

static void add_variant(const Script *script)
{
    const Export *export = script->export;
    const Recipe *recipe = export->recipe;
    const Study *study = recipe->project->study;
    set(script, "variant", export->variant);
    set(script, "study", export->study);
    g_string_append(script->text, "export STUDY=$STATE/$study\n");
    set_list(script, "folders", export->folders);
    set_list(script, "variables", blanks_settings(script->blanks));
    for (const BuildVariable *variable = build_variables; variable->name; variable++)
        g_string_append_printf(
            script->text, variable->forced ? "export %1$s=%2$s\n" : "export %1$s=${%1$s-%2$s}\n",
            variable->name, variable->value);
    set_list(script, "patches", export->patches);
    set_command(script, "configure", study->configure);
    set_command(script, "build", study->build);
    set(script, "usual_cc", recipe->toolchain->family->cc);
    set(script, "usual_cxx", recipe->toolchain->family->cxx);
    set(script, "ref", recipe->spec->ref);
    set(script, "landmark", export->landmark);
    set(script, "saves_bytes", arena_printf(export->arena, "%zu", sizeof(ProfileSaves)));
    set(script, "level", arena_take_text(export->arena, build_level(recipe)));
    set_choice(script, "keeps_objects", study->keep->len);
    set_choice(script, "compiles", export->proof->compiled);
    set(script, "lto_objects", recipe_wants_lto(recipe) ? LTO_OBJECTS : NULL);
    set_choice(script, "pgo", recipe->spec->pgo->len);
}

bool export_recipe(Export *export, GError **error)
{
    const Recipe *recipe = export->recipe;
    g_autoptr(GString) text = g_string_new(NULL);
    Script script = {export,         text, blanks_new(export->arena, recipe, error),
                     export->needed, NULL, NULL};
    const StageFlags *instrumented =
        script.blanks ? stage_flags(export->arena, recipe, STAGE_INSTRUMENTED, error) : NULL;
    if (!instrumented ||
        !(script.flags = blanks_split(script.blanks, recipe->spec->flags, error)) ||
        !(script.ldflags = blanks_split(script.blanks, recipe->spec->ldflags, error)))
        return false;
    add_variant(&script);
    add_tools(&script);
    add_installation(&script);
    add_preload(&script);
    add_bolt(&script);
    add_stage(&script, "configure", NULL, false);
    add_stage(&script, "plain", stage_flags(export->arena, recipe, STAGE_PLAIN, NULL), false);
    add_stage(&script, "instrumented", instrumented, false);
    add_stage(&script, "final",
              stage_flags(export->arena, recipe,
                          recipe->spec->pgo->len ? STAGE_WITH_PROFILE : STAGE_PLAIN, NULL),
              recipe->spec->bolt->len);
    script.needed = export->needed_to_train;
    if (!add_training(&script, "pgo", recipe->spec->pgo, error) ||
        !add_training(&script, "bolt", recipe->spec->bolt, error))
        return false;
    g_autofree char *files = path_join(export->folder, "files");
    g_autoptr(Strings) blanked = blanks_in_files(script.blanks, files, export->needed, error);
    if (!blanked)
        return false;
    set_list(&script, "password_files", blanked);
    g_autofree char *path = path_join(export->folder, "recipe.sh"),
                    *needed = strings_join(export->needed, " "),
                    *to_train = strings_join(export->needed_to_train, " "),
                    *whole = g_strdup_printf(
                        "# What build.sh builds, how it trains, and which variables it needs.\n"
                        "needs %s\ntraining_needs=(%s)\n%s",
                        needed, to_train, text->str);
    return file_write(path, whole, -1, error);
}
