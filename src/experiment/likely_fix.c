#include "experiment/likely_fix.h"

#include "base/files.h"
#include "base/text.h"
#include "building/left_out.h"
#include "process/tool.h"

#include <signal.h>
#include <unistd.h>

enum { MOST_LISTED = 6 };

#define WORD_END "\\s'\"<>|;&()"

typedef struct {
    const Recipe *recipe;
    const Workload *workload;
    const ProcessSpec *process; /* that failed */
    Failure failure;
    const char *command;
    const char *problem; /* it quotes what the command printed */
} Mishap;

/* "; did you mean 'x'?" for a file in `folder` that is missing; or "". */
static char *suggest_file(const char *folder, const char *relative)
{
    g_autofree char *path = path_join(folder, relative), *parent = g_path_get_dirname(path);
    g_autoptr(Strings) names = folder_list(parent);
    const char *closest = text_closest(path_name(path), names);
    return closest ? g_strdup_printf("; did you mean '%s'?", closest) : g_strdup("");
}

/* "; Debian has it in the package x" for a load generator; or "". */
static char *suggest_package(const char *program)
{
    static const char *const packages[][2] = {{"ab", "apache2-utils"},
                                              {"pgbench", "postgresql"},
                                              {"redis-benchmark", "redis-tools"},
                                              {"memcaslap", "libmemcached-tools"},
                                              {"h2load", "nghttp2-client"},
                                              {"wrk", "wrk"},
                                              {"hey", "hey"},
                                              {"sysbench", "sysbench"},
                                              {"iperf3", "iperf3"},
                                              {"fio", "fio"}};
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (g_str_equal(program, packages[i][0]))
            return g_strdup_printf("; Debian has it in the package %s", packages[i][1]);
    return g_strdup("");
}

/* Of the files in $STUDY that `command` names and does not redirect output to, the first that is
 * missing; or NULL. The name is relative to $STUDY. */
static char *find_missing_study_file(const Study *study, const char *command)
{
    g_autoptr(GRegex) regex =
        regex_compile("(>\\s*\"?)?\\$\\{?STUDY\\}?\"?/([^" WORD_END "]+)", NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *redirection = g_match_info_fetch(match, 1),
                        *name = g_match_info_fetch(match, 2),
                        *path = path_join(study->folder, name);
        if (!*redirection && !strpbrk(name, "$*?[{\\`:,") && !path_exists(path))
            return g_steal_pointer(&name);
    }
    return NULL;
}

/* As a workload would name them; the installed ones first. */
static Strings *programs_of(const Recipe *recipe)
{
    static const char *const places[][2] = {{BUILD_PREFIX, "$PREFIX"}, {BUILD_TREE, "."}};
    Strings *programs = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = recipe_path(recipe, places[i][0]);
        g_autoptr(Strings) paths = tree_programs(folder);
        EACH (const char, path, paths) {
            const char *relative = path_inside(path, folder);
            char magic[5] = "";
            file_peek(path, 0, magic, 4);
            if (g_str_equal(magic, "\177ELF") &&
                !regex_matches("\\.so\\b|(^|/)(CMakeFiles|meson-private)/", relative))
                strings_addf(programs, "%s/%s", places[i][1], relative);
        }
    }
    return programs;
}

static char *for_uninstalled_program(const char *wanted)
{
    g_autofree char *package = suggest_package(wanted);
    return strchr(wanted, '/')
               ? g_strdup_printf("check the path %s, or add a 'build' that makes it.", wanted)
               : g_strdup_printf("%s is not on the PATH; install it, or check its spelling%s.",
                                 wanted, package);
}

static char *for_missing_program(const Mishap *mishap)
{
    /* A shell names the program that it lacks. Without a shell it is the first word. */
    g_autofree char *wanted = mishap->failure.kind != FAILURE_NOT_FOUND ? NULL
                              : mishap->failure.status
                                  ? regex_first("(\\S+): (?:command )?not found$", mishap->problem)
                                  : regex_first("\\A\\s*[\"']?([^\\s\"']+)", mishap->command);
    /* for_missing_file knows the study's folder. */
    const Study *study = mishap->recipe->project->study;
    g_autofree char *of_study = wanted ? find_missing_study_file(study, mishap->command) : NULL;
    if (!wanted || (of_study && g_str_equal(path_name(of_study), path_name(wanted))))
        return NULL;
    if (g_str_equal(wanted, "source"))
        return g_strdup("commands are run by sh, which calls that '.'.");
    if (!mishap->recipe->source)
        return for_uninstalled_program(wanted);
    g_autoptr(Strings) programs = programs_of(mishap->recipe), names = list_new();
    EACH (const char, program, programs)
        list_add(names, path_name(program));
    const char *name = path_name(wanted),
               *closest = strings_have(names, name) ? name : text_closest(name, names);
    g_autofree char *package = suggest_package(name),
                    *list = strings_join_some(programs, MOST_LISTED);
    if (!strchr(wanted, '/') && !*package && g_strcmp0(closest, name) != 0)
        return g_strdup_printf("%s is not on the PATH; check its spelling.", name);
    if (closest)
        return g_strdup_printf("the build made %s; name that.",
                               AT(programs, strings_index(names, closest)));
    if (*package)
        return g_strdup_printf("install %s%s.", name, package);
    return programs->len ? g_strdup_printf("name a program that the build made: %s.", list)
                         : g_strdup("the build made no program; check 'build'.");
}

static char *for_missing_file(const Mishap *mishap)
{
    const Study *study = mishap->recipe->project->study;
    g_autofree char *missing = find_missing_study_file(study, mishap->command),
                    *tree = recipe_start_folder(mishap->recipe);
    if (!missing && mishap->workload->input)
        missing = find_missing_study_file(study, mishap->workload->input);
    g_autofree char *other = missing ? suggest_file(study->folder, missing) : NULL;
    if (missing)
        return g_strdup_printf("there is no $STUDY/%s%s", missing, *other ? other : ".");
    g_auto(GStrv) words = g_regex_split_simple("[=" WORD_END "]+", mishap->command, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++) {
        g_autofree char *copied = path_join(tree, *word), *own = path_join(study->folder, *word);
        if (!regex_matches("^[\\w.][\\w./+-]*$", *word) || !strpbrk(*word, "./") ||
            path_exists(copied))
            continue;
        if (path_exists(own))
            return g_strdup_printf(
                "commands start in a copy of the source, which lacks %s; write $STUDY/%s.", *word,
                *word);
        g_autofree char *closest = suggest_file(tree, *word);
        if (*closest)
            return g_strdup_printf("there is no %s%s", *word, closest);
    }
    return NULL;
}

static char *for_port(const Mishap *mishap)
{
    const ProcessSpec *process = mishap->process,
                      *server = FIND(mishap->workload->services, name, SERVER_NAME);
    if (process->role == ROLE_CLIENT)
        return server && g_strcmp0(server->ready_port, "$PORT") == 0 &&
                       !strstr(mishap->command, "PORT") &&
                       regex_matches("(?i)connect", mishap->problem)
                   ? g_strdup("point the client at 127.0.0.1 and $PORT.")
                   : NULL;
    if (mishap->failure.kind != FAILURE_NOT_READY || !process->ready_port)
        return NULL;
    const char *variable = process->port_variable;
    g_autofree char *who = service_for_people(process);
    if (*process->ready_port != '$' || !g_str_equal(process->ready_port + 1, variable))
        return g_strdup_printf("give %s and 'ready' the same port; best is $%s.", who, variable);
    return g_strdup_printf("give %s $%s as its port, or say in 'ready' how to tell that it is up.",
                           who, variable);
}

/* For a command that may have come before a service could answer. */
static char *for_early_command(const Mishap *mishap)
{
    if (mishap->process->role == ROLE_PREPARE && mishap->workload->services->len)
        return g_strdup("\n'prepare' also runs before the server starts, so it must work without "
                        "one. To give every run the same data, use 'reset: run'.");
    EACH (const ProcessSpec, service, mishap->workload->services) {
        g_autofree char *who = service_for_people(service);
        if (mishap->process->role == ROLE_CLIENT && service->ready_port)
            return g_strdup_printf(
                "\nIf %s opens its port before it can answer, say in 'ready' how "
                "to tell that it is up, such as by a line of its log.",
                who);
    }
    return g_strdup("");
}

static char *for_kind(const Mishap *mishap)
{
    FailureKind kind = mishap->failure.kind;
    return g_strdup(
        kind == FAILURE_NOT_PERMITTED ? "make it executable, or put its interpreter before it."
        : kind == FAILURE_TIMED_OUT   ? "raise the workload's 'timeout', or give it less to do."
        : kind == FAILURE_NO_RESULT
            ? "make 'metric' fit what it prints, or leave that out to time the whole command."
        : mishap->failure.signal == SIGILL ? "the flags ask for instructions that this CPU lacks."
                                           : NULL);
}

/* What the command printed only ever chooses a hint. */
static char *for_words(const Mishap *mishap)
{
    const char *said = mishap->problem;
    if (geteuid() == 0 && !mishap->workload->user &&
        regex_matches("(?i)(as|the|by) \"?root\\b|\"root\" execution", said))
        return g_strdup("it does not want to run as root; add 'user: nobody' to the workload.");
    if (mishap->recipe->source && strstr(said, "error while loading shared libraries"))
        return g_strdup("add 'ldflags: -Wl,-rpath,$PREFIX/lib' to the variants, or set "
                        "LD_LIBRARY_PATH in their 'env'.");
    if (regex_matches("(?i)(unknown|invalid|unrecognized|illegal) (option|argument)|usage:", said))
        return g_strdup("check the command's arguments.");
    return NULL;
}

static char *find_fix(const Mishap *mishap)
{
    static char *(*const finders[])(const Mishap *) = {for_missing_program, for_port,
                                                       for_missing_file, for_kind, for_words};
    g_autofree char *left_out =
        mishap->recipe->source ? left_out_hint(mishap->recipe, NULL, mishap->problem) : NULL;
    if (left_out && *left_out)
        return g_steal_pointer(&left_out);
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
        g_autofree char *fix = finders[i](mishap);
        if (fix)
            return g_strconcat("\nLikely fix: ", fix, NULL);
    }
    g_autofree char *tree = recipe_start_folder(mishap->recipe), *shown = path_for_people(tree);
    g_autofree char *readiness = for_early_command(mishap);
    return g_strdup_printf("\nTry it by hand in %s, where it starts.%s", shown, readiness);
}

static void quote_command(const char *command, GError **error)
{
    g_autofree char *quoted = quote_output("\nThe command is:", command, strlen(command));
    if (error)
        replace_text(&(*error)->message, g_strconcat((*error)->message, quoted, NULL));
}

void explain_failure(const Recipe *recipe, const Workload *workload, GError **error)
{
    if (!error || is_interruption(*error))
        return;
    const char *problem = (*error)->message;
    Failure failure = failure_in(*error);
    const ProcessSpec *process =
        failure.process ? FIND(workload->processes, name, failure.process) : NULL;
    process = process ? process : processes_find(workload->processes, ROLE_CLIENT);
    g_autofree char *fix =
        find_fix(&(Mishap){recipe, workload, process, failure, process->command, problem});
    quote_command(process->command, error);
    replace_text(&(*error)->message, g_strconcat((*error)->message, fix, NULL));
}
