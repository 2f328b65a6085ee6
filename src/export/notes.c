#include "export/parts.h"

#include "base/files.h"
#include "base/passwords.h"
#include "base/words.h"
#include "building/stage.h"

static const char manual[] =
    "# An exported build\n\n"
    "In the root of a fresh copy of the source, run `build.sh`. It needs bash and the compiler. It "
    "uses a stored profile only if the source and the compiler are the same and all of it applies. "
    "Otherwise it trains again, or fails.\n\n"
    "| Variable | Effect |\n| --- | --- |\n"
    "| `FROZEN_PROFILE=1` | Never trains, and says what share of the stored counts still applies "
    "|\n"
    "| `MIN_PROFILE` | The share under which that fails (90%) |\n"
    "| `NO_PGO=1` | Builds with no profile, no BOLT and no training |\n"
    "| `PREFIX`, `DESTDIR` | Where it installs (`_install`; with `DESTDIR`, `/usr/local`) |\n"
    "| `CPPFLAGS`, `CFLAGS`, `CXXFLAGS`, `LDFLAGS` | Reach every compile or link. The build's own "
    "flags win. |\n"
    "| `DEB_BUILD_OPTIONS`, `JOBS` | `nopgo`, `noopt` and `parallel=N`; the number of jobs |\n\n"
    "`debian-rules.mk` is a fragment for `debian/rules`. For your own build files, the flags are "
    "in "
    "`flags.mk`, `flags.cmake` and `flags.meson`.\n";

static char *join_words(const Strings *words, const char *const (*escapes)[2])
{
    GString *text = g_string_new(NULL);
    EACH (const char, word, words) {
        g_autofree char *quoted = shell_word(word);
        g_string_append_printf(text, "%s%s", word_index ? " " : "", quoted);
    }
    for (; (*escapes)[0]; escapes++)
        g_string_replace(text, (*escapes)[0], (*escapes)[1], 0);
    return g_string_free(text, false);
}

static char *meson_list(const Strings *words)
{
    GString *text = g_string_new("[");
    EACH (const char, word, words) {
        g_autoptr(GString) escaped = g_string_new(word);
        g_string_replace(escaped, "\\", "\\\\", 0);
        g_string_replace(escaped, "'", "\\'", 0);
        g_string_replace(escaped, "\n", "\\n", 0);
        g_string_append_printf(text, "%s'%s'", word_index ? ", " : "", escaped->str);
    }
    return g_string_free(g_string_append_c(text, ']'), false);
}

static bool write_part(const Export *export, const char *name, const char *text, GError **error)
{
    g_autofree char *path = path_join(export->folder, name);
    g_autofree char *masked = passwords_mask(text);
    return file_write(path, masked, -1, error);
}

static bool write_flags(const Export *export, const Strings *compile, const Strings *link,
                        GError **error)
{
    /* The empty $() keeps a backslash of the flag's own from joining the one that guards the #. */
    static const char *const for_make[][2] = {
        {"$", "$$"}, {"#", "$()\\#"}, {"\n", "$(error make cannot pass on a line break)"}, {0}};
    /* CMake takes a backslash for an escape even in single quotes, and once more in its string. */
    static const char *const for_cmake[][2] = {
        {"\\", "\\\\"},    {"'\\\\''", "'\\''"}, {"\\", "\\\\"}, {"\"", "\\\""},
        {"$<", "$<1:$><"}, {"$", "\\$"},         {";", "\\;"},   {0}};
    Arena *arena = export->arena;
    const char *head = arena_printf(
        arena, "# The flags of this build, for %s.%s\n", export->recipe->toolchain->name,
        export->recipe->spec->pgo->len || export->recipe->spec->bolt->len
            ? " They leave out PGO and BOLT, which take steps: see README.md."
            : "");
    g_autofree char *make_compile = join_words(compile, for_make),
                    *make_link = join_words(link, for_make);
    g_autofree char *cmake_compile = join_words(compile, for_cmake),
                    *cmake_link = join_words(link, for_cmake);
    g_autofree char *meson_compile = meson_list(compile), *meson_link = meson_list(link);
    return write_part(export, "flags.mk",
                      arena_printf(arena, "%sCFLAGS += %s\nCXXFLAGS += %s\nLDFLAGS += %s\n", head,
                                   make_compile, make_compile, make_link),
                      error) &&
           write_part(
               export, "flags.cmake",
               arena_printf(arena,
                            "%sadd_compile_options(\"SHELL:%s\")\nadd_link_options(\"SHELL:%s\")\n",
                            head, cmake_compile, cmake_link),
               error) &&
           write_part(
               export, "flags.meson",
               arena_printf(arena,
                            "%sadd_project_arguments(%s, language: ['c', "
                            "'cpp'])\nadd_project_link_arguments(%s, language: ['c', 'cpp'])\n",
                            head, meson_compile, meson_link),
               error);
}

static void describe_variables(const Export *export, GString *text)
{
    const Strings *const lists[] = {export->needed, export->needed_to_train};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *names = strings_join(lists[i], "`, `");
        if (*names)
            g_string_append_printf(
                text, "\n%s these variables, whose values are not in this export: `%s`.%s\n",
                i ? "To train again, it needs" : "It needs", names,
                strstr(names, PASSWORD_VARIABLE)
                    ? " `" PASSWORD_VARIABLE
                      "` stands for a password that was typed into the study; "
                      "`recipe.sh` shows where."
                    : "");
    }
    g_string_append_c(text, '\n');
}

static void describe_steps(const Export *export, GString *text)
{
    const Recipe *recipe = export->recipe;
    if (export->patches->len)
        g_string_append(text, "Apply the files in `patches/` first, in order.\n");
    if (recipe->spec->pgo->len)
        g_string_append_printf(
            text,
            "For PGO, build with `-fprofile-generate=DIR`, run the training, %sand build again at "
            "the same path with `-fprofile-use=%s`. The flags alone do not give the measured "
            "result.\n",
            recipe->toolchain->family == &clang_family
                ? "merge DIR into FILE with `llvm-profdata`, "
                : "",
            recipe->toolchain->family == &clang_family ? "FILE" : "DIR -fprofile-correction");
    EACH (const char, name, export->linked)
        g_string_append_printf(text,
                               "It was measured with `%s` preloaded, which `build.sh` links in. "
                               "Packages must depend on it, unless it is in `preload/`.\n",
                               name);
    EACH (const char, name, export->unlinked)
        g_string_append_printf(text, "Run it with `%s` in `LD_PRELOAD`, as it was measured.\n",
                               name);
    if (recipe->spec->bolt->len)
        g_string_append(text, "BOLT's options are in `recipe.sh`. Strip its results only with "
                              "`llvm-strip`; GNU `strip` breaks them.\n");
}

bool export_notes(const Export *export, const char *measured, GError **error)
{
    const Recipe *recipe = export->recipe;
    const StageFlags *stage = stage_flags(export->arena, recipe, STAGE_PLAIN, error);
    g_autoptr(GHashTable) variables = table_new();
    g_autoptr(Strings) names = table_sorted_keys(recipe->environment), compile = strings_new(),
                       link = strings_new();
    if (!stage)
        return false;
    /* Paths of this machine mean nothing elsewhere, so variables stay as they are written. */
    EACH (const char, name, names)
        table_set(variables, name, arena_printf(export->arena, "${%s}", name));
    const char *const texts[] = {recipe->spec->flags, recipe->spec->ldflags};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Strings) words = words_split(texts[i] ? texts[i] : "", variables, NULL);
        g_auto(GStrv) as_written = NULL;
        if (words)
            strings_add_all(i ? link : compile, words);
        else if (g_shell_parse_argv(texts[i], NULL, &as_written, NULL)) /* it has a sum */
            for (char **word = as_written; *word; word++)
                strings_add(i ? link : compile, *word);
    }
    EACH (const char, flag, stage->compile)
        if (!strstr(flag, recipe->folder))
            strings_add(compile, flag);
    EACH (const char, flag, compile)
        list_insert(link, flag_index, g_strdup(flag));
    EACH (const char, flag, stage->link)
        if (!is_lto_job_count(flag) || recipe->toolchain->family == &gcc_family)
            strings_add(link, is_lto_job_count(flag) ? "-flto=auto" : flag);
    EACH (const char, name, export->linked)
        strings_addf(link, LINK_LIBRARY_OPTION, name);
    g_autoptr(GString) text = g_string_new(manual);
    describe_variables(export, text);
    describe_steps(export, text);
    g_string_append_printf(text, "\n## What was measured\n\n%s", measured);
    return write_flags(export, compile, link, error) &&
           write_part(export, "README.md", text->str, error);
}
