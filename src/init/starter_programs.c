#include "init/starter_programs.h"

#include "base/files.h"
#include "base/text.h"
#include "init/project_files.h"

#define FIRST_WORD "\\A\\s*([\\w./+-]+)(?=\\s|\\z)"
#define AUTOMAKE_FILES "(^|/)Makefile\\.am$"
#define IN_PROGRAMS "PROGRAMS\\s*\\+?=(.|\\\\\\n)*?(?<![\\w./-])"
#define NAME_ENDS "(?![\\w.-])"
#define OWN_BUILD_FOLDER "(?:_?build|cmake-build)[\\w-]*"

/* The folder, with its slash, of the first of the `files` that has `name` between the two patterns.
 */
static const char *find_declaration(Arena *arena, const char *folder, const char *files,
                                    const char *before, const char *name, const char *after)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autoptr(Strings) paths = tree_list(folder);
    EACH (const char, path, paths) {
        g_autofree char *text =
            *path != '.' && regex_matches(files, path) ? project_text(folder, path) : NULL;
        if (text && regex_matches(arena_printf(arena, "%s%s%s", before, escaped, after), text))
            return arena_printf(arena, "%.*s", (int)(path_name(path) - path), path);
    }
    return NULL;
}

static const char *find_target(Arena *arena, const char *folder, const char *name)
{
    if (project_has(folder, "meson.build"))
        return find_declaration(arena, folder, "(^|/)meson\\.build$", "\\bexecutable\\s*\\(\\s*'",
                                name, "'");
    g_autofree char *top = project_text(folder, "CMakeLists.txt"),
                    *project =
                        top ? regex_first("^\\s*(?i:project)\\s*\\(\\s*\"?([\\w.+-]+)", top) : NULL;
    g_autoptr(GString) by_variable = g_string_new(name);
    const char *const before = "^\\s*(?i:add_executable)\\s*\\(\\s*\"?", *const after = "[\"\\s)]",
                      *declared = find_declaration(arena, folder, CMAKE_FILES, before, name, after);
    return declared || !project || !g_string_replace(by_variable, project, "${PROJECT_NAME}", 1)
               ? declared
               : find_declaration(arena, folder, CMAKE_FILES, before, by_variable->str, after);
}

static const char *with_program(Arena *arena, const char *command, const char *word,
                                const char *to_top, const char *place)
{
    return arena_printf(arena, "%s%s%s", to_top, place, strstr(command, word) + strlen(word));
}

const char *locate_in_out(Arena *arena, const char *folder, const char *to_top, const char *command)
{
    g_autofree char *entered =
        regex_first("\\A\\s*cd +(?:\\./)?(" OWN_BUILD_FOLDER ")[/\\s;&]", command);
    if (entered)
        return with_program(arena, command, entered, arena_printf(arena, "cd %s", to_top), "out");
    g_autofree char *word = regex_first(FIRST_WORD, command),
                    *text = word ? project_text(folder, word) : NULL;
    if (!word || *word == '/' || regex_matches("(^|/)out/", word) || regex_matches("\\A#!", text))
        return command;
    g_autofree char *in_own_build = regex_first("(?:^|/)" OWN_BUILD_FOLDER "/(.+)", word);
    const char *declared =
        project_mentions(folder, CMAKE_FILES, "RUNTIME_OUTPUT_DIRECTORY|EXECUTABLE_OUTPUT_PATH")
            ? NULL
            : find_target(arena, folder, path_name(word));
    return declared       ? with_program(arena, command, word, to_top,
                                         arena_printf(arena, "out/%s%s", declared, path_name(word)))
           : in_own_build ? with_program(arena, command, word, to_top,
                                         arena_printf(arena, "out/%s", in_own_build))
                          : command;
}

/* A bare name would be the system's copy of the program. */
const char *locate_in_tree(Arena *arena, const char *folder, const char *to_top, bool installs,
                           const char *command)
{
    g_autofree char *name = regex_first(FIRST_WORD, command);
    if (!name || strchr(name, '/'))
        return command;
    if (installs &&
        find_declaration(arena, folder, AUTOMAKE_FILES, "^\\s*bin_" IN_PROGRAMS, name, NAME_ENDS))
        return with_program(arena, command, name, "$PREFIX/bin/", name);
    const char *declared =
        find_declaration(arena, folder, AUTOMAKE_FILES, IN_PROGRAMS, name, NAME_ENDS);
    if (!declared &&
        !regex_matches("^(sh|bash|env|time|test|make|install|perl|python3?|valgrind|perf)$", name))
        declared =
            find_declaration(arena, folder, "(^|/)(GNU)?[Mm]akefile$", "^", name, "\\s*:(?!=)");
    return declared ? with_program(arena, command, name, "./",
                                   arena_printf(arena, "%s%s%s", to_top, declared, name))
                    : command;
}

const char *automake_extra_goal(Arena *arena, const char *folder, const char *command)
{
    g_autofree char *word = regex_first(FIRST_WORD, command);
    const char *declared =
        word ? find_declaration(arena, folder, AUTOMAKE_FILES, "^\\s*(check|EXTRA)_" IN_PROGRAMS,
                                path_name(word), NAME_ENDS)
             : NULL;
    return declared
               ? arena_printf(arena, "%s%s %s", *declared ? " -C " : "", declared, path_name(word))
               : NULL;
}

/* It goes into each private copy, and never into the project. */
static const char *stand_in_for_benchmark(Arena *arena, const char *submodule)
{
    return arena_printf(
        arena,
        "mkdir -p %s\n"
        "test -f %s/CMakeLists.txt || cat >%s/CMakeLists.txt <<'END'\n"
        "foreach(name benchmark benchmark_main)\n"
        "  add_library(${name} INTERFACE)\n"
        "  add_library(benchmark::${name} ALIAS ${name})\n"
        "  target_link_libraries(${name} INTERFACE -l${name} -lbenchmark -pthread)\n"
        "endforeach()\n"
        "END\n",
        submodule, submodule, submodule);
}

static bool is_option(const char *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^\\s*(?i:option)\\s*\\(\\s*%s\\s", name);
    return *name && regex_matches(pattern, text);
}

/* `guards` are the names in the if()s around it, outermost first. */
static void do_without(Arena *arena, const char *text, const char *submodule, const Strings *guards,
                       bool is_suite, CmakeNeeds *needs, Strings *remarks)
{
    if (is_suite && regex_matches("(?i)(^|/)(google-?)?benchmark/?$", submodule)) {
        needs->preamble = stand_in_for_benchmark(arena, submodule);
        strings_addf(remarks,
                     "%s is empty, so the suite is linked with the system's Google Benchmark "
                     "(libbenchmark-dev)",
                     submodule);
        return;
    }
    for (guint i = guards->len; i-- > 0;) {
        if (is_option(text, AT(guards, i)) &&
            !(is_suite && regex_matches("(?i)bench", AT(guards, i)))) {
            needs->options = arena_printf(arena, "%s -D%s=OFF", needs->options, AT(guards, i));
            return;
        }
    }
    strings_addf(remarks, "%s is empty; the build may need 'git submodule update --init'",
                 submodule);
}

CmakeNeeds cmake_needs(Arena *arena, const char *folder, const char *suite, Strings *remarks)
{
    CmakeNeeds needs = {"", "", NULL};
    g_autofree char *text = project_text(folder, "CMakeLists.txt"),
                    *word = suite ? regex_first(FIRST_WORD, suite) : NULL;
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    g_autoptr(Strings) guards = strings_new();
    for (char **line = lines; *line; line++) {
        g_autofree char
            *guard = regex_first("(?i)^\\s*if\\s*\\(\\s*(\\w+)\\s*\\)", *line),
            *below =
                regex_first("(?i)^\\s*add_subdirectory\\s*\\(\\s*\"?(\\w[\\w./-]*)[\"\\s)]", *line),
            *option =
                suite ? regex_first(
                            "(?i)^\\s*option\\s*\\(\\s*((?!\\w*(?:NO|SKIP|DISABLE)_)\\w*BENCH\\w*)",
                            *line)
                      : NULL;
        if (regex_matches("(?i)^\\s*if\\s*\\(", *line))
            strings_add(guards, guard ? guard : "");
        else if (regex_matches("(?i)^\\s*endif\\b", *line) && guards->len)
            list_truncate(guards, guards->len - 1);
        if (option && !regex_matches("(?i)\\bON\\s*\\)", *line))
            needs.options = arena_printf(arena, "%s -D%s=ON", needs.options, option);
        g_autofree char *path = below ? path_join(folder, below) : NULL;
        g_autoptr(Strings) content = path && is_folder(path) ? folder_list(path) : NULL;
        if (content && !content->len)
            do_without(arena, text, below, guards, suite, &needs, remarks);
    }
    if (word && find_target(arena, folder, path_name(word)))
        needs.target = arena_text(arena, path_name(word));
    return needs;
}
