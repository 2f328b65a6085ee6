#include "experiment/preflight.h"

#include "base/files.h"
#include "base/text.h"
#include "base/words.h"
#include "building/stage.h"
#include "experiment/likely_fix.h"
#include "process/tool.h"

#include <unistd.h>

/* Other complaints may be of files that the build has yet to make. */
#define BAD_FLAG "error: ((?:unrecognized|unknown|unsupported|invalid|bad value|argument to .-O).*)"

typedef struct {
    const Study *study;
    const Recipe *recipe;
    GHashTable *environment; /* of its runs */
    Strings *doubts;
} Checking;

/* Takes `text`. */
static void doubt(const Checking *checking, char *text)
{
    strings_include(checking->doubts, text);
    g_free(text);
}

static char *complaint_of(const Recipe *recipe, const char *compiler, const char *language)
{
    g_autoptr(Command) command =
        command_new(compiler, "-fsyntax-only", "-x", language, "/dev/null", NULL);
    strings_add_all(command->arguments, recipe->flags);
    g_autoptr(GError) problem = NULL;
    return tool_read(command, NULL, NULL, &problem) ? NULL
                                                    : regex_first(BAD_FLAG, problem->message);
}

/* Unless the study names the compiler, the build may call another, which knows the flags. */
static bool check_flags(const Checking *checking, GError **error)
{
    const Recipe *recipe = checking->recipe;
    const Toolchain *toolchain = recipe->toolchain;
    g_autofree char *done = recipe_path(recipe, BUILD_DONE);
    g_autofree char *of_c = recipe->flags->len && !path_exists(done)
                                ? complaint_of(recipe, toolchain->cc, "c")
                                : NULL,
                    *of_cxx =
                        of_c && toolchain->cxx ? complaint_of(recipe, toolchain->cxx, "c++") : NULL;
    if (!of_c || (toolchain->cxx && !of_cxx))
        return true;
    if (recipe->compiler_chosen)
        return fail(error, "%s refuses its flags: %s", toolchain->name, of_c);
    doubt(checking, g_strdup_printf("%s is likely to fail, since %s refuses its flags: %s",
                                    recipe->name, toolchain->name, of_c));
    return true;
}

static bool check_compiler(const Checking *checking, GError **error)
{
    const Recipe *recipe = checking->recipe;
    const Family *family = recipe->toolchain->family;
    g_autoptr(Arena) arena = arena_new();
    return stage_flags(arena, recipe, STAGE_PLAIN, error) &&
           (!recipe->spec->pgo->len || !family->check_profiling ||
            family->check_profiling(recipe->toolchain, error)) &&
           check_flags(checking, error);
}

/* Whether a step that comes before `command` speaks of the file, and so may make it. */
static bool may_be_made(const Study *study, const Workload *workload, const char *command,
                        const char *path)
{
    const char *const steps[] = {study->configure,
                                 study->build,
                                 study->check,
                                 workload->commands.setup,
                                 workload->commands.prepare,
                                 workload->server ? workload->server->start : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && steps[i] != command; i++)
        if (steps[i] && (strstr(steps[i], path_name(path)) || strstr(steps[i], "STUDY")))
            return true;
    return false;
}

/* Whether a folder on the PATH may yet get the program. */
static bool may_be_installed(const Checking *checking, const Workload *workload,
                             const char *program)
{
    const char *const steps[] = {checking->study->configure, checking->study->build,
                                 workload->commands.setup};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i] && strstr(steps[i], program) &&
            regex_matches("\\b(install|cp|ln|mv)\\b|\\s-o\\s*/", steps[i]))
            return true;
    const char *path = g_hash_table_lookup(checking->environment, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        if (**folder != '/' || path_inside(*folder, checking->recipe->project->work) ||
            path_inside(*folder, checking->study->folder))
            return true;
    return FIND(workload->sweeps, name, "PATH");
}

static bool is_on_path(const Checking *checking, const char *name)
{
    g_autofree char *script = g_strconcat("command -v ", name, NULL),
                    *found = tool_line(command_shell(script, checking->environment, "/"));
    return found;
}

static bool check_program(const Checking *checking, const Workload *workload, const char *command,
                          GError **error)
{
    const Study *study = checking->study;
    g_autofree char
        *word = regex_first(
            "\\A\\s*((?:\\$STUDY/|\\$\\{STUDY\\}/)?[\\w/][\\w./+-]*)(?=\\s|;|\\z)(?!\\s*\\()",
            command),
        *program = word ? words_substitute(word, checking->environment, NULL) : NULL;
    if (!program)
        return true;
    if (*program == '/') {
        g_autofree char *other = suggest_file("/", program);
        return path_exists(program) || may_be_made(study, workload, command, program) ||
               fail(error, "could not start %s: there is no such file%s", word, other);
    }
    if (strchr(program, '/') || may_be_installed(checking, workload, program) ||
        is_on_path(checking, program))
        return true;
    if (g_str_equal(program, "source"))
        return fail(error, "could not start source: commands are run by sh, which calls that '.'");
    g_autofree char *package = suggest_package(program);
    return fail(
        error, "could not start %s, which is not on the PATH%s", program,
        *package
            ? package
            : "; a program of the build is named by its path, such as ./prog or $PREFIX/bin/prog");
}

static bool check_command(const Checking *checking, const Workload *workload, const char *command,
                          GError **error)
{
    if (!command)
        return true;
    if (!check_program(checking, workload, command, error)) {
        quote_command(command, error);
        return false;
    }
    g_autofree char *missing = find_missing_study_file(checking->study, command),
                    *other = missing ? suggest_file(checking->study->folder, missing) : NULL;
    /* A setup is there to make files, so only a likely slip counts in it. */
    bool makes = command == workload->commands.setup || command == workload->commands.prepare;
    if (missing && (!makes || *other) && !may_be_made(checking->study, workload, command, missing))
        doubt(checking, g_strdup_printf("%s names $STUDY/%s, which does not exist%s",
                                        workload->name, missing, other));
    return true;
}

static bool check_input(const Checking *checking, const Workload *workload, GError **error)
{
    g_autofree char *missing = workload->input
                                   ? find_missing_study_file(checking->study, workload->input)
                                   : NULL,
                    *path = missing ? words_substitute(workload->input, checking->environment, NULL)
                                    : NULL,
                    *other = missing ? suggest_file(checking->study->folder, missing) : NULL;
    return !path || path_exists(path) ||
           may_be_made(checking->study, workload, workload->input, missing) ||
           fail(error, "its input %s does not exist%s", workload->input, other);
}

static bool check_cpus(const char *list, GError **error)
{
    uint64_t cpus[CPU_MASK_WORDS] = {0};
    long count = MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_MASK_WORDS * 64);
    bool exists = !list || !cpus_parse(list, cpus, NULL);
    for (long cpu = 0; cpu < count; cpu++)
        exists |= cpus[cpu / 64] >> (cpu % 64) & 1;
    return exists ||
           fail(error, "it could not be pinned to CPU %s, since this machine has only 0 to %ld",
                list, count - 1);
}

static bool check_workload(const Checking *checking, const Workload *workload, GError **error)
{
    g_autoptr(Command) as_user = command_new("true", NULL);
    return command_set_user(as_user, workload->user, error) &&
           check_cpus(workload->pin_run, error) &&
           check_cpus(workload->server ? workload->pin_server : NULL, error) &&
           check_input(checking, workload, error) &&
           check_command(checking, workload, workload->commands.setup, error) &&
           check_command(checking, workload, workload->commands.prepare, error) &&
           check_command(checking, workload, workload->server ? workload->server->start : NULL,
                         error) &&
           check_command(checking, workload, workload->commands.run, error);
}

bool preflight(const Plan *plan, const Recipe *recipe, const RunSpec *spec, Strings *doubts,
               GError **error)
{
    g_autoptr(GHashTable) environment = recipe_run_environment(recipe, spec, error);
    Checking checking = {plan->study, recipe, environment, doubts};
    if (!environment || (recipe->toolchain && !check_compiler(&checking, error)))
        return false;
    EACH (const Workload, workload, plan->study->workloads) {
        if ((build_trains_on(recipe->spec, workload) || plan_measures(plan, workload)) &&
            !check_workload(&checking, workload, error)) {
            g_prefix_error(error, "%s: ", workload->name);
            return false;
        }
    }
    return true;
}
