#include "building/build.h"

#include "base/files.h"
#include "base/mark.h"
#include "base/overhead.h"
#include "base/progress.h"
#include "base/text.h"
#include "building/configured.h"
#include "building/events.h"
#include "building/left_out.h"
#include "building/objects.h"
#include "building/plain_path.h"
#include "building/profile.h"
#include "building/shim_folder.h"
#include "building/shim_rules.h"
#include "git/stand_in.h"
#include "process/tool.h"

#include <stdio.h>
#include <unistd.h>

#define LOG_FILE "build.log"

static GHashTable *build_environment(const Recipe *recipe)
{
    GHashTable *environment = environment_copy(recipe->environment);
    if (!g_hash_table_contains(recipe->spec->env, "DESTDIR"))
        g_hash_table_remove(environment, "DESTDIR");

    for (const BuildVariable *variable = build_variables; variable->name; variable++)
        if (variable->forced || !g_hash_table_contains(environment, variable->name))
            table_set(environment, variable->name, variable->value);
    return environment;
}

typedef struct {
    const char *what, *script;
    const StageFlags *flags;   /* NULL for `configure` */
    const CompileCache *cache; /* or NULL */
    bool is_check;
} Step;

static bool run_step(const Recipe *recipe, Step step, Trace *trace, GError **error)
{
    g_autoptr(GHashTable) environment = build_environment(recipe);
    if (step.is_check)
        table_set(environment, CHECK_VARIABLE, "1");
    if (!shim_install(recipe, step.flags, step.cache, environment, error))
        return false;
    g_autofree char *tree = recipe_path(recipe, BUILD_TREE), *log = recipe_path(recipe, LOG_FILE);
    g_autoptr(Command) command = command_shell(step.script, environment, tree);
    if (trace)
        trace->only_files = true;
    g_autoptr(GError) problem = NULL;
    bool succeeded = tool_run_logged(command, step.what, log, trace, &problem);
    /* A probe takes that for the answer "no", and the build goes on to make another program. */
    if (succeeded && trace && trace->compiler_killed)
        return fail(error,
                    "a compiler was killed during %s, as for lack of memory. That went on, and may "
                    "have taken a feature to be missing, so its result is not used",
                    step.what);
    if (succeeded)
        return objects_collect(
            recipe, step.flags || (recipe->spec->lto == LTO_UNSET && !recipe->spec->pgo->len),
            error);
    g_autoptr(Strings) refusals = build_events(recipe, LOG_REFUSAL);
    if (is_interruption(problem))
        return pass_on(error, &problem);
    g_autofree char *hint = left_out_hint(recipe, trace, problem->message),
                    *path_hint = plain_path_hint(recipe->project->builds);
    bool strict = regex_matches("warnings being treated as errors|\\[-Werror", problem->message);
    return refusals->len ? fail(error, "%s", AT(refusals, 0))
                         : fail(error, "%s%s%s%s", problem->message, hint, path_hint,
                                strict ? "\nLikely fix: add -Wno-error to its 'flags'." : "");
}

static bool clear_earlier_stage(const Recipe *recipe, Stage stage, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autofree char *done = recipe_path(recipe, BUILD_DONE);
    if (!marked_folder_use(recipe->folder, error) || !tree_remove(done, error))
        return false;
    g_autoptr(Strings) names = folder_list(recipe->folder);
    EACH (const char, name, names) {
        g_autofree char *path = recipe_path(recipe, name);
        if (!is_mark_of(name, recipe->folder) &&
            (stage != STAGE_WITH_PROFILE || !g_str_equal(name, BUILD_PROFILE)) &&
            !tree_remove(path, error))
            return false;
    }
    static const char *const folders[] = {BUILD_LINKS, BUILD_PREFIX, BUILD_COMPILED};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = recipe_path(recipe, folders[i]);
        if (!folder_make(path, error))
            return false;
    }
    /* A command that has lost its variables, as under env -i or sudo, searches upward for a
     * repository all the same. It stops at this file. */
    g_autofree char *barrier = recipe_path(recipe, ".git");
    return file_write(barrier, "gitdir: none-above-the-private-copy\n", -1, error);
}

bool build_make_links(const Project *project, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(project->baseline_link);
    work_remove_alias(project->builds);
    return plain_path_make(project->builds, project->plain_builds, error) &&
           marked_folder_use(folder, error) && tree_remove(project->baseline_link, error) &&
           link_make(project->baseline_folder, project->baseline_link, error);
}

static bool configure(const Recipe *recipe, Trace *trace, Inputs *seen, GError **error)
{
    Step step = {.what = "configure", .script = recipe->project->study->configure};
    if (!step.script || !trace)
        return !step.script || run_step(recipe, step, NULL, error);
    bool restored = false;
    if (!configured_restore(recipe, seen, &restored, error))
        return false;
    if (restored)
        return true;
    g_autoptr(GHashTable) before = configured_look(recipe);
    g_autoptr(Trace) own = trace_new();
    own->wants_links = true;
    bool configured = run_step(recipe, step, own, error);
    if (configured)
        configured_keep(recipe, before, own);
    trace_merge(trace, own);
    return configured;
}

/* What is not watched, and what writes or reads a profile, is always compiled. */
static bool compile(const Recipe *recipe, Stage stage, const StageFlags *flags, Trace *trace,
                    bool *trusted, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    CompileCache *cache = trace && !trace_gap(trace) && stage == STAGE_PLAIN
                              ? compile_cache_open(arena, recipe)
                              : NULL;
    Trace *own = trace ? trace_in(arena) : NULL;
    Step step = {stage == STAGE_INSTRUMENTED ? "the instrumented build" : "the build",
                 recipe->project->study->build, flags, cache, false};
    bool built = run_step(recipe, step, own, error);
    *trusted = !cache || compile_cache_close(cache, own);
    if (trace)
        trace_merge(trace, own);
    return built;
}

static bool make_copy(const Recipe *recipe, GError **error)
{
    g_autofree char *tree = recipe_path(recipe, BUILD_TREE),
                    *repository = recipe_path(recipe, BUILD_REPOSITORY),
                    *packs = path_join(recipe->project->source_folder, "git-packs");
    if (!source_copy(recipe->source, recipe->spec->patches, tree, error))
        return false;
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    return !recipe->project->tags ||
           (marked_folder_use(packs, error) &&
            git_stand_in(repository, tree, recipe->project->tags, packs, error));
}

static bool run_stage(const Recipe *recipe, Stage stage, const StageFlags *flags, Trace *trace,
                      Inputs *seen, GError **error)
{
    g_autofree char *profile = recipe_path(recipe, BUILD_PROFILE);
    g_autoptr(GError) problem = NULL;
    for (bool trusted = false; !trusted && !is_interruption(problem);) {
        g_clear_error(&problem);
        if (!clear_earlier_stage(recipe, stage, error) ||
            (stage == STAGE_INSTRUMENTED && !folder_make(profile, error)) ||
            !make_copy(recipe, error) || !configure(recipe, trace, seen, error))
            return false;
        compile(recipe, stage, flags, trace, &trusted, &problem);
    }
    return problem ? pass_on(error, &problem)
                   : stage != STAGE_INSTRUMENTED || profile_empty(recipe, error);
}

static bool run_check(const Recipe *recipe, Stage stage, const StageFlags *flags, Trace *trace,
                      Inputs *seen, GError **error)
{
    /* What the tests compile is no evidence about the build. */
    g_autofree char *events = recipe_path(recipe, BUILD_EVENTS),
                    *kept = recipe_path(recipe, BUILD_EVENTS ".kept");
    if (path_exists(events) && !file_copy(events, kept, error))
        return false;
    bool passed =
        run_step(recipe, (Step){"the check", recipe->project->study->check, flags, NULL, true},
                 trace, error);
    return (!path_exists(kept) || rename(kept, events) == 0 ||
            fail_errno(passed ? error : NULL, "cannot write %s", events)) &&
           passed;
}

typedef bool Work(const Recipe *recipe, Stage stage, const StageFlags *flags, Trace *trace,
                  Inputs *seen, GError **error);

/* A step that the watching got in the way of is done again without. */
static bool watch(Work *step, const Recipe *recipe, Stage stage, Inputs *seen, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const StageFlags *flags = stage_flags(arena, recipe, stage, error);
    if (!flags)
        return false;
    Trace *trace = trace_in(arena);
    g_autoptr(GError) problem = NULL;
    bool done = step(recipe, stage, flags, inputs_gap(seen) ? NULL : trace, seen, &problem);
    if ((trace->skipped = trace->hindered && !is_interruption(problem))) {
        progress(PROGRESS_STEP, "%s: starting over unwatched, since %s", recipe->name,
                 trace_gap(trace));
        g_clear_error(&problem);
        done = step(recipe, stage, flags, NULL, seen, &problem);
    }
    if (!done)
        return pass_on(error, &problem);
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    recipe_add_seen(recipe, trace, seen);
    return true;
}

bool build_stage(const Recipe *recipe, Stage stage, Inputs *seen, GError **error)
{
    return watch(run_stage, recipe, stage, seen, error);
}

bool build_check(const Recipe *recipe, Inputs *seen, GError **error)
{
    return !recipe->project->study->check ||
           watch(run_check, recipe, recipe->spec->pgo->len ? STAGE_WITH_PROFILE : STAGE_PLAIN, seen,
                 error);
}

bool build_with_borrowed_profile(const Recipe *recipe, const Recipe *donor, Inputs *seen,
                                 GError **error)
{
    g_autofree char *from = recipe_path(donor, BUILD_PROFILE),
                    *to = recipe_path(recipe, BUILD_PROFILE);
    g_autoptr(Strings) files = tree_list(from);
    if (!marked_folder_reset(recipe->folder, error))
        return false;
    EACH (const char, file, files) {
        /* gcc keeps the path of an object that was named by it. */
        g_autoptr(GString) name = g_string_new(file);
        g_string_replace(name, donor->folder_name, recipe->folder_name, 0);
        g_autofree char *source = path_join(from, file), *target = path_join(to, name->str);
        if (!file_copy_into_folders(source, target, error))
            return false;
    }
    return build_stage(recipe, STAGE_WITH_PROFILE, seen, error) &&
           (profile_applies_as_in(recipe, donor) ||
            fail(error, "some of the profile does not apply at another path"));
}
