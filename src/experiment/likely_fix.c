#include "experiment/likely_fix.h"

#include "base/files.h"
#include "base/text.h"
#include "building/left_out.h"
#include "process/tool.h"

#include <unistd.h>

enum { MOST_LISTED = 6 };

#define WORD_END "\\s'\"<>|;&()"

typedef struct {
    const Recipe *recipe;
    const Workload *workload;
    const char *command, *problem;
} Failure;

char *suggest_file(const char *folder, const char *relative)
{
    g_autofree char *path = path_join(folder, relative), *parent = g_path_get_dirname(path);
    g_autoptr(Strings) names = folder_list(parent);
    const char *closest = text_closest(path_name(path), names);
    return closest ? g_strdup_printf("; did you mean '%s'?", closest) : g_strdup("");
}

char *suggest_package(const char *program)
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

char *find_missing_study_file(const Study *study, const char *command)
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

static char *for_missing_program(const Failure *failure)
{
    g_autofree char *wanted = regex_first(
        "(?|could not start (.+): No such file|(\\S+): (?:command )?not found$)", failure->problem);
    if (!wanted)
        return NULL;
    g_autoptr(Strings) programs = programs_of(failure->recipe), names = list_new();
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

static char *for_missing_file(const Failure *failure)
{
    const Study *study = failure->recipe->project->study;
    g_autofree char *missing = find_missing_study_file(study, failure->command),
                    *tree = recipe_path(failure->recipe, BUILD_TREE);
    g_autofree char *other = missing ? suggest_file(study->folder, missing) : NULL;
    if (missing)
        return g_strdup_printf("there is no $STUDY/%s%s", missing, *other ? other : ".");
    g_auto(GStrv) words =
        g_regex_split_simple("[=" WORD_END "]+", failure->command, G_REGEX_RAW, 0);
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

static char *for_port(const Failure *failure)
{
    const ServerSpec *server = failure->workload->server;
    if (!server || g_strcmp0(server->ready_port, "$PORT") != 0)
        return server && strstr(failure->problem, "nothing listens")
                   ? g_strdup("give the server and 'ready' the same port; best is $PORT.")
                   : NULL;
    bool in_server = strstr(server->start, "PORT") || failure->workload->commands.setup;
    if (!in_server && strstr(failure->problem, "nothing listens"))
        return g_strdup(
            "give the server $PORT as its port, or say in 'ready' how to tell that it is up.");
    return failure->command == failure->workload->commands.run &&
                   !strstr(failure->command, "PORT") &&
                   regex_matches("(?i)connect", failure->problem)
               ? g_strdup("point the client at 127.0.0.1 and $PORT.")
               : NULL;
}

static char *for_words(const Failure *failure)
{
    static const char *const fixes[][2] = {
        {"(?i)(as|the|by) \"?root\\b|\"root\" execution",
         "it does not want to run as root; add 'user: nobody' to the workload."},
        {"could not start .*: Permission denied|status 126",
         "make it executable, or put its interpreter before it."},
        {"error while loading shared libraries",
         "add 'ldflags: -Wl,-rpath,$PREFIX/lib' to the variants, or set LD_LIBRARY_PATH in their "
         "'env'."},
        {"\\A.*timed out after", "raise the workload's 'timeout', or give it less to do."},
        {"\\A.*(holds no result of|no match for the metric)",
         "make 'metric' fit what it prints, or leave that out to time the whole command."},
        {"\\A.*killed by SIGILL", "the flags ask for instructions that this CPU lacks."},
        {"(?i)(unknown|invalid|unrecognized|illegal) (option|argument)|usage:",
         "check the command's arguments."}};
    for (size_t i = 0; i < G_N_ELEMENTS(fixes); i++)
        if (regex_matches(fixes[i][0], failure->problem) &&
            (i || (geteuid() == 0 && !failure->workload->user)))
            return g_strdup(fixes[i][1]);
    return NULL;
}

static char *find_fix(const Failure *failure)
{
    static char *(*const finders[])(const Failure *) = {for_missing_program, for_port,
                                                        for_missing_file, for_words};
    g_autofree char *left_out = left_out_hint(failure->recipe, NULL, failure->problem);
    if (*left_out)
        return g_steal_pointer(&left_out);
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
        g_autofree char *fix = finders[i](failure);
        if (fix)
            return g_strconcat("\nLikely fix: ", fix, NULL);
    }
    g_autofree char *tree = recipe_path(failure->recipe, BUILD_TREE),
                    *shown = path_for_people(tree);
    return g_strdup_printf("\nTry it by hand in %s, where it starts.", shown);
}

void quote_command(const char *command, GError **error)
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
    const char *const commands[][2] = {
        {"the setup ", workload->commands.setup},
        {"the server ", workload->server ? workload->server->start : NULL},
        {"'prepare' ", workload->commands.prepare},
        {"", workload->commands.run}};
    size_t which = 0;
    while (!commands[which][1] || !g_str_has_prefix(problem, commands[which][0]))
        which++;
    const char *command = commands[which][1];
    g_autofree char *fix = find_fix(&(Failure){recipe, workload, command, problem});
    quote_command(command, error);
    replace_text(&(*error)->message, g_strconcat((*error)->message, fix, NULL));
}
