#include "init/starter.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "init/project_files.h"
#include "init/starter_programs.h"
#include "init/starter_suite.h"

#define MAKE "make -j\"$JOBS\""
/* Else an installed program would load the system's copy of its library, or none. */
#define OWN_LIBRARIES "-Wl,-rpath,$PREFIX/lib"

#define BUILD_FILES "(?i)(makefile[^/]*|\\.mk|^configure)$"
#define FLAG_FILES \
    "(?i)^(configure\\.(ac|in)|(gnu)?makefile(\\.am)?|CMakeLists\\.txt|meson\\.build)$"
/* Those that the top one is likely to call or include. */
#define NEAR_MAKEFILES "^([^/]+/)?((GNU)?[Mm]akefile(\\.inc)?|[^/]*\\.mk)$"
/* Folders whose build files are not those of the project itself. */
#define SIDE_FOLDERS "(?i)^(docs?|man|po|tests?|examples?|contrib|vendor|third[-_]?party)$"

typedef struct {
    const char *system;
    char *configure, *build;
    const char *programs; /* where the build leaves them, for a comment */
    bool installs, is_handwritten;
} Start;

static void start_clear(Start *start)
{
    g_free(start->configure);
    g_free(start->build);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Start, start_clear)

static bool start_meson(const char *folder, Start *start)
{
    if (!project_has(folder, "meson.build"))
        return false;
    *start = (Start){
        "Meson",
        g_strdup(
            "LDFLAGS=\"$LDFLAGS " OWN_LIBRARIES
            "\" meson setup out --prefix=\"$PREFIX\" --libdir=lib -Doptimization=2 -Ddebug=false"),
        g_strdup("ninja -C out -j\"$JOBS\" install"),
        "out/",
        true,
        false};
    return true;
}

/* A release that autotools packed may hold CMakeLists.txt, but not all that it includes. */
static bool lacks_cmake_include(const char *folder)
{
    g_autofree char *text = project_text(folder, "CMakeLists.txt");
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *name =
            regex_first("(?i)^include\\s*\\(\\s*\"?(\\w[\\w./-]*\\.cmake)\"?\\s*\\)", *line);
        if (name && !project_has(folder, name))
            return true;
    }
    return false;
}

static bool start_cmake(const char *folder, Start *start)
{
    if (!project_has(folder, "CMakeLists.txt") ||
        (project_has(folder, "configure") && lacks_cmake_include(folder)))
        return false;
    bool installs = project_mentions(folder, CMAKE_FILES, "(?i)^\\s*install\\s*\\(");
    *start = (Start){"CMake",
                     g_strdup("cmake -S . -B out -DCMAKE_BUILD_TYPE=Release "
                              "-DCMAKE_INSTALL_PREFIX=\"$PREFIX\" -DCMAKE_INSTALL_LIBDIR=lib "
                              "-DCMAKE_INSTALL_RPATH=\"$PREFIX/lib\""),
                     g_strconcat("cmake --build out -j \"$JOBS\"",
                                 installs ? " && cmake --install out" : "", NULL),
                     "out/",
                     installs,
                     false};
    return true;
}

static bool start_autotools(const char *folder, Start *start)
{
    bool generates = project_has(folder, "configure.ac") || project_has(folder, "configure.in");
    if (!generates && !project_has(folder, "configure"))
        return false;
    /* A configure that git ignores is not copied. */
    bool ready = project_has(folder, "configure") && !project_has(folder, ".git/HEAD") &&
                 !project_has(folder, "../.git/HEAD");
    *start = (Start){
        generates ? "autotools" : "configure-and-make",
        g_strconcat(ready || !generates ? "" : "{ test -f configure || autoreconf -fi; } && ",
                    "./configure --prefix=\"$PREFIX\"", NULL),
        NULL,
        "",
        true,
        !generates};
    g_autofree char *template = project_text(folder, "Makefile.in");
    start->installs = !template || project_has(folder, "Makefile.am") ||
                      regex_matches("^install\\b.*:", template);
    start->build = g_strconcat(MAKE, start->installs ? " && make install" : "", NULL);
    return true;
}

/* Whether `make install` may write to a system folder whatever `variable` is set to. */
static bool ignores_prefix(const char *makefiles, const char *variable)
{
    g_autofree char *pattern = g_strdup_printf(
        "^\\t.*(install|INSTALL|cp|ldconfig).* (\\$[({]DESTDIR[)}])?/(usr|etc|var|opt)\\b|"
        "^\\w*(DIR|dir)\\s*[?:]?=\\s*/(usr|etc|var|opt)\\b|"
        "^(?!%s\\b)\\w+\\s*[?:]?=\\s*/usr(/local)?(/(s?bin|lib|lib64|include|share|man))?/?\\s*$",
        variable);
    return regex_matches(pattern, makefiles);
}

/* It installs only where the makefiles show one variable that says where. */
static bool start_make(const char *folder, Start *start)
{
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    g_autofree char *top = NULL;
    for (size_t i = 0; !top && i < G_N_ELEMENTS(names); i++)
        top = project_text(folder, names[i]);
    if (!top)
        return false;
    g_autoptr(GString) all = g_string_new(top);
    g_autoptr(Strings) near = project_texts(folder, NEAR_MAKEFILES);
    EACH (const char, text, near)
        g_string_append_printf(all, "\n%s", text);
    g_autofree char *variable = regex_first("^(PREFIX|prefix|INSTALL_TOP)\\s*[?:]?=", all->str);
    bool installs = variable && regex_matches("^([\\w-]+ +)*install( +[\\w-]+)* *:", top) &&
                    !ignores_prefix(all->str, variable);
    *start = (Start){"Make",
                     NULL,
                     installs ? g_strdup_printf(MAKE " && make install %s=\"$PREFIX\"", variable)
                              : g_strdup(MAKE),
                     "",
                     installs,
                     true};
    return true;
}

static bool start_any(const char *folder, Start *start)
{
    return start_meson(folder, start) || start_cmake(folder, start) ||
           start_autotools(folder, start) || start_make(folder, start);
}

/* The name of the one folder just below `folder` that has build files, or NULL. */
static char *only_buildable_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autofree char *found = NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = path_join(folder, name);
        g_auto(Start) start = {0};
        if (!regex_matches("\\A\\w[\\w.+-]*\\z", name) || regex_matches(SIDE_FOLDERS, name) ||
            g_file_test(path, G_FILE_TEST_IS_SYMLINK) || !start_any(path, &start))
            continue;
        if (found)
            return NULL;
        found = g_strdup(name);
    }
    return g_steal_pointer(&found);
}

/* JSON's quotes are YAML's too, but most commands read better with none. */
static void append_value(GString *text, const char *key, const char *value)
{
    g_string_append_printf(text, "%s: ", key);
    if (*key != ' ' && strchr(value, '\n')) {
        g_autoptr(GString) lines = g_string_new(value);
        g_string_replace(lines, "\n", "\n  ", 0);
        g_string_append_printf(text, "|\n  %s\n", lines->str);
        return;
    }
    if (regex_matches("\\A[a-zA-Z./$][ -~]*(?<![ :])\\z", value) &&
        !regex_matches(": | #", value)) {
        g_string_append_printf(text, "%s\n", value);
        return;
    }
    g_autoptr(json_t) string = json_text(value);
    json_append_to(text, string, JSON_ENCODE_ANY);
}

/* The source stays the whole project, since a subfolder's build may reach above itself. */
static void append_command(GString *text, const char *key, const char *subfolder,
                           const char *command)
{
    g_autofree char *there = subfolder
                                 ? g_strdup_printf("cd %s%s%s", subfolder,
                                                   strchr(command, '\n') ? "\n" : " && ", command)
                                 : NULL;
    append_value(text, key, there ? there : command);
}

static void append_variants(GString *text, const char *folder, const Start *start)
{
    g_string_append(text, "\nvariants:                 # the first is the baseline\n  default:\n");
    if (start->is_handwritten &&
        !project_mentions(folder, BUILD_FILES, "^[^#\\n]*[\\s=\"']-O([23s]|fast)\\b"))
        g_string_append(text,
                        "    flags: -O2            # the build files name no optimisation level\n");
    if (start->is_handwritten && start->installs &&
        project_mentions(folder, BUILD_FILES, "-shared\\b"))
        g_string_append(text,
                        "    ldflags: " OWN_LIBRARIES "   # so that it loads its own libraries\n");
    /* -O3 finds more to warn of. A -Werror that stands alone is likely to be a probe's, or
     * optional. */
    bool strict = project_mentions(
        folder, FLAG_FILES, "^(?![^\\n]*REQUIRED)(?=[^#\\n]*-Wall\\b)[^#\\n]*-Werror(?![=\\w-])");
    g_string_append_printf(
        text,
        "  O3: {like: default, flags: -O3%s}\n  lto: {like: default, lto: true}\n"
        "  pgo: {like: default, pgo: true}\n  lto+pgo: {like: lto, pgo: true}\n",
        strict ? " -Wno-error" : "");
}

static const char *locate_program(Arena *arena, const char *folder, const char *top,
                                  const char *to_top, Start *start, const char *command)
{
    g_autofree char *root = path_resolve(folder, NULL);
    if (path_inside(command, root))
        command = arena_printf(arena, "./%s", path_inside(command, root));
    if (*start->programs)
        return locate_in_out(arena, top, to_top, command);
    const char *goal = automake_extra_goal(arena, top, command);
    if (goal)
        replace_text(&start->build, g_strconcat(start->build, " && " MAKE, goal, NULL));
    return locate_in_tree(arena, top, to_top, start->installs, command);
}

static void suit_cmake(Arena *arena, const char *top, Wish wish, Start *start, Strings *remarks)
{
    CmakeNeeds needs = cmake_needs(arena, top, wish.is_suite ? wish.run : NULL, remarks);
    replace_text(&start->configure,
                 g_strconcat(needs.preamble, start->configure, needs.options, NULL));
    if (!needs.target)
        return;
    replace_text(&start->build,
                 g_strconcat("cmake --build out -j \"$JOBS\" --target ", needs.target, NULL));
    start->installs = false;
}

static void append_workload(GString *text, const FirstWorkload *workload, const char *programs,
                            bool installs)
{
    g_string_append_printf(text,
                           "\nworkloads:                # each should take about a second, and be "
                           "typical of real use\n  main:\n    # It starts in the copy's root. "
                           "Programs are in %s%s; your own files are in $STUDY.\n",
                           *programs ? programs : "./", installs ? " and $PREFIX/bin" : "");
    if (workload->server) {
        g_string_append(text, "    server:\n");
        append_value(text, "      start", workload->server);
    }
    EACH (const char, key, workload->server_keys)
        g_string_append_printf(text, "      %s\n", key);
    append_value(text, "    run",
                 workload->run ? workload->run : "./your-program $STUDY/your-input");
    if (workload->metric)
        g_string_append_printf(text, "    metric: %s\n", workload->metric);
    EACH (const char, key, workload->keys)
        g_string_append_printf(text, "    %s\n", key);
    EACH (const char, metric, workload->other_metrics)
        g_string_append_printf(text, "  main-%u:\n    like: main\n    metric: %s\n",
                               metric_index + 2, metric);
}

FirstStudy starter_study(Arena *arena, const char *folder, Wish wish, GError **error)
{
    g_auto(Start) start = {0};
    g_autofree char *subfolder = start_any(folder, &start) ? NULL : only_buildable_folder(folder);
    g_autofree char *top = subfolder ? path_join(folder, subfolder) : g_strdup(folder);
    if (subfolder)
        start_any(top, &start);
    FirstStudy study = {NULL, start.system, arena_take_list(arena, strings_new())};
    if (!start.system) {
        fail(error,
             "%s has no meson.build, CMakeLists.txt, configure or Makefile; write a study with "
             "'build:' by hand, as 'man buildoff-study' shows",
             folder);
        return study;
    }
    const char *to_top = subfolder ? arena_printf(arena, "%s/", subfolder) : "",
               *programs = arena_printf(arena, "%s%s", to_top, start.programs);
    FirstWorkload workload = {.server = wish.server,
                              .run = wish.run,
                              .other_metrics = arena_take_list(arena, strings_new()),
                              .keys = arena_take_list(arena, strings_new()),
                              .server_keys = arena_take_list(arena, strings_new()),
                              .remarks = study.remarks};
    const char **studied = wish.server ? &workload.server : &workload.run;
    if (*studied)
        *studied = locate_program(arena, folder, top, to_top, &start, *studied);
    if (g_str_equal(start.system, "CMake"))
        suit_cmake(arena, top, (Wish){workload.run, workload.server, wish.is_suite}, &start,
                   study.remarks);
    if (!start.installs &&
        regex_matches("\\$\\{?PREFIX\\b", arena_join(arena, wish.server, " ", wish.run))) {
        fail(error,
             "this project shows no safe way to install into $PREFIX; name the program by its "
             "place in the build, as in ./%sprog",
             programs);
        return study;
    }
    if (wish.is_suite)
        starter_suite(arena, folder, &workload);
    if (wish.server && !starter_serve(arena, folder, &workload, error))
        return study;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "# A study of this %s project. 'buildoff run' builds and measures it, in private copies.\n",
        start.system);
    if (start.configure)
        append_command(text, "configure", subfolder, start.configure);
    append_command(text, "build", subfolder, start.build);
    append_variants(text, top, &start);
    append_workload(text, &workload, programs, start.installs);
    g_string_append_printf(
        text,
        "\nmeasure:\n  budget: %s              # it stops sooner once every verdict is settled\n",
        wish.server || wish.is_suite ? "5m" : "2m");
    study.text = arena_take_text(arena, g_string_free(text, false));
    return study;
}
