#include "advise/translation_unit.h"

#include "base/files.h"
#include "base/records.h"
#include "base/text.h"
#include "process/interrupt.h"
#include "process/tool.h"

#define CHANGES_MEANING                                                                       \
    "^-(m|Ofast|f(no-)?((un)?signed-|wrapv|trapv|strict-(alias|overflow)|.*math|fp-contract|" \
    "short-|pack-struct|openmp))"

/* `words` are "cd", a folder, "&&" and the command. What writes a file or reads a profile goes. */
static Command *bare_compiler(const Recipe *recipe, char **words)
{
    static const char *const with_value[] = {"-o", "-MF", "-MT", "-MQ", "-Xlinker", NULL};
    Command *command = command_new(words[3], NULL);
    replace_text(&command->folder, g_strdup(words[1]));
    g_autoptr(Strings) variables = table_sorted_keys(recipe->environment);
    EACH (const char, name, variables)
        table_set(command->environment, name, g_hash_table_lookup(recipe->environment, name));
    table_set(command->environment, "LC_ALL", "C");
    for (char **word = words + 4; *word; word++) {
        if (g_strv_contains(with_value, *word) && word[1])
            word++;
        else if (!regex_matches(
                     "^-([cSwo]$|o.|M|Wp,-M|Werror|W?pedantic|l|f.*(profile|diagnostics-color|opt-"
                     "info)|save-temps)|"
                     "^[^-].*\\.(c|cc|cpp|cxx|s|S|o|a|so)$",
                     *word))
            strings_add(command->arguments, *word);
    }
    return command;
}

/* The last command in the build's log that compiled `path`. */
static Command *find_compiler(const Recipe *recipe, const char *path)
{
    g_autofree char *log = recipe_path(recipe, BUILD_COMMANDS);
    g_auto(Records) lines = records_open(log, '\n');
    g_auto(GStrv) found = NULL;
    for (const char *line; (line = records_next(&lines));) {
        g_auto(GStrv) words = NULL;
        int count = 0;
        if (!strstr(line, path_name(path)) || !g_shell_parse_argv(line, &count, &words, NULL))
            continue;
        bool compiles = false;
        for (int i = 4; i < count && !compiles; i++) {
            g_autofree char *input = path_resolve(words[i], words[1]);
            compiles = g_str_equal(input, path);
        }
        if (compiles) {
            g_strfreev(found);
            found = g_steal_pointer(&words);
        }
    }
    return found ? bare_compiler(recipe, found) : NULL;
}

/* A line such as '# 12 "a.h" 2' says where the next comes from, and with 2 that a file has ended.
 * The compiler's own macros are left out, since it will define them again. */
static char *read_lines(Arena *arena, TranslationUnit *unit, const char *tree, char *output)
{
    GString *text = g_string_new(NULL);
    g_autofree char *file = g_strdup("");
    while (output) {
        const char *line = strsep(&output, "\n");
        char *next = g_str_has_prefix(line, "# ") ? regex_first("^# \\d+ \"(.*)\"", line) : NULL;
        g_autofree char *ended = next && regex_matches("\" 2\\b", line)
                                     ? path_resolve(file, unit->compiler->folder)
                                     : NULL;
        const char *header = ended ? arena_text(arena, path_inside(ended, tree)) : NULL;
        if (header && !g_hash_table_contains(unit->ends, header)) {
            list_add(unit->headers, header);
            table_put(unit->ends, header, GSIZE_TO_POINTER(text->len));
        }
        if (next)
            replace_text(&file, g_strcompress(next));
        if (next || *file != '<')
            g_string_append_printf(text, "%s\n", line);
        g_free(next);
    }
    return g_string_free(text, false);
}

TranslationUnit *translation_unit_read(Arena *arena, const Recipe *recipe, const char *file,
                                       GError **error)
{
    g_autofree char *tree = recipe_path(recipe, BUILD_TREE), *path = path_resolve(file, tree);
    g_autoptr(Command) command = find_compiler(recipe, path);
    if (!command) {
        fail(error, "the build does not compile %s by itself", file);
        return NULL;
    }
    TranslationUnit *unit = arena_make(arena, TranslationUnit);
    *unit = (TranslationUnit){
        .compiler = arena_keep(arena, command_copy(command), (GDestroyNotify)command_free),
        .headers = arena_list(arena),
        .ends = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
    /* The text will have what these include. */
    for (int i; (i = strings_index(unit->compiler->arguments, "-include")) >= 0;)
        g_ptr_array_remove_range(&unit->compiler->arguments->untyped, (guint)i, 2);
    strings_add(command->arguments, "-E");
    strings_add(command->arguments, "-dD");
    strings_add(command->arguments, path);
    g_autoptr(GString) output = tool_output(command, error);
    unit->text = output ? arena_take_text(arena, read_lines(arena, unit, tree, output->str)) : NULL;
    return output ? unit : NULL;
}

/* The compiler, with a file in `scratch` that has `code` at the end of `header`. */
static Command *command_with(const TranslationUnit *unit, const char *header, const char *code,
                             bool with_rest, const char *scratch, GError **error)
{
    size_t end = GPOINTER_TO_SIZE(g_hash_table_lookup(unit->ends, header));
    g_autofree char *path = path_join(scratch, "unit.c"),
                    *text = g_strdup_printf("%.*s%s\n%s", (int)end, unit->text, code,
                                            with_rest ? unit->text + end : "");
    Command *command = file_write(path, text, -1, error) ? command_copy(unit->compiler) : NULL;
    if (command)
        strings_add(command->arguments, path);
    return command;
}

char *translation_unit_meaning(const TranslationUnit *unit, const char *header, const char *code,
                               const char *scratch, GError **error)
{
    g_autoptr(Command) command = command_with(unit, header, code, false, scratch, error);
    if (!command)
        return NULL;
    strings_add(command->arguments, "-E");
    strings_add(command->arguments, "-P");
    g_autoptr(GString) output = tool_output(command, error);
    const char *expanded = output ? g_strrstr(output->str, MEANING_MARK) : NULL;
    GString *meaning = g_string_new(NULL);
    for (const char *c = expanded ? expanded : ""; *c; c++)
        if (!g_ascii_isspace(*c))
            g_string_append_c(meaning, *c);
    EACH (const char, option, unit->compiler->arguments)
        if (regex_matches(CHANGES_MEANING, option))
            g_string_append_printf(meaning, " %s", option);
    return g_string_free(meaning, !output);
}

bool translation_unit_try(const TranslationUnit *unit, const char *header, const char *code,
                          const char *scratch, GError **error)
{
    /* C lets these pass with a warning, though they show that a declaration is out of sight. */
    static const char *const options[] = {"-fsyntax-only", "-Werror=implicit-function-declaration",
                                          "-Werror=implicit-int", "-Werror=int-conversion",
                                          "-Werror=incompatible-pointer-types"};
    g_autofree char *log = path_join(scratch, "unit.log");
    g_autoptr(Command) command = command_with(unit, header, code, true, scratch, error);
    if (!command || !tree_remove(log, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        strings_add(command->arguments, options[i]);
    if (tool_run_logged(command, "it", log, NULL, NULL))
        return true;
    g_autofree char *said = file_text(log),
                    *complaint = regex_first(
                        "error: (.*?)(?: \\(first use| \\[-W|; did you mean|$)", said ? said : "");
    return interrupt_check(error) &&
           fail(error, "%s", complaint ? complaint : "it does not compile");
}
