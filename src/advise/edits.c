#include "advise/edits.h"

#include "advise/moving.h"
#include "base/files.h"
#include "process/tool.h"

#define COLD "__attribute__((cold)) "
#define ALWAYS_INLINE "__attribute__((always_inline)) "

bool is_header(const char *file)
{
    return g_regex_match_simple("\\.(h|hh|hpp|hxx)$", file, G_REGEX_RAW, 0);
}

/* A line that starts a declaration: only types and names come before the function's own. */
static GRegex *declaration_of(const Function *function)
{
    g_autofree char *plain = function_plain_name(function);
    const char *last = g_strrstr(plain, "::");
    g_autofree char *name = g_regex_escape_string(last ? last + 2 : plain, -1);
    g_autofree char *pattern =
        g_strdup_printf("^(?!\\s*(return|typedef|template|else)\\b)([\\w\\s*&:<>,]|__attribute__ "
                        "?\\(\\(\\w+\\)\\))*(?<!\\w)\\(?%s\\)?\\s*\\(",
                        name);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static void mark_line(char **lines, guint index, const Suggestion *suggestion)
{
    const char *line = lines[index], *above = index ? lines[index - 1] : "";
    g_autofree char *both = g_strconcat(strpbrk(above, ";}/#") ? "" : above, " ", line, NULL);
    if (g_regex_match_simple(suggestion->cold ? "\\b_*cold|\\b_*hot" : "no_?inline|always_inline",
                             both, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    bool needs_keyword = !suggestion->cold &&
                         !g_regex_match_simple("inline", both, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    int indent = (int)strspn(line, " \t");
    if (g_str_has_prefix(line + indent, "static "))
        indent += (int)strlen("static ");
    replace_text(&lines[index],
                 g_strdup_printf("%.*s%s%s%s", indent, line, needs_keyword ? "__inline__ " : "",
                                 suggestion->cold ? COLD : ALWAYS_INLINE, line + indent));
}

/* Callers in other files see only a header, so a cold function is marked there too. */
static char *mark_file(const char *file, const char *text, const SuggestionList *suggestions)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    EACH (const Suggestion, suggestion, suggestions) {
        const Function *function = suggestion->function;
        bool defines = g_str_equal(file, function->file);
        g_autofree char *plain = function_plain_name(function);
        if (suggestion->move ||
            (!defines && !(suggestion->cold && is_header(file) && strstr(text, plain))))
            continue;
        g_autoptr(GRegex) declaration = declaration_of(function);
        for (guint i = 0; lines[i]; i++) {
            bool declares = suggestion->cold && !defines && g_ascii_isalpha(*lines[i]) &&
                            !g_str_has_prefix(lines[i], "static");
            if ((declares || (defines && (int)i + 1 == function->line)) &&
                g_regex_match(declaration, lines[i], 0, NULL))
                mark_line(lines, i, suggestion);
        }
    }
    return g_strjoinv("\n", lines);
}

/* Marks go by line, so they come first. */
char *edit_file(const char *file, const char *text, const SuggestionList *suggestions)
{
    g_autofree char *marked = mark_file(file, text, suggestions);
    GString *edited = g_string_new(marked);
    EACH (const Suggestion, suggestion, suggestions) {
        const Move *move = suggestion->move;
        g_autofree char *added =
            move && g_str_equal(file, move->header) ? move_into_header(move, edited->str) : NULL;
        if (added)
            g_string_assign(edited, added);
        if (move && g_str_equal(file, suggestion->function->file))
            g_string_replace(edited, move->definition, move->replacement, 1);
    }
    return g_string_free(edited, false);
}

static bool append_diff(const char *source, const char *scratch, const char *file,
                        const SuggestionList *suggestions, GString *patch, GError **error)
{
    bool concerned = is_header(file);
    EACH (const Suggestion, suggestion, suggestions)
        concerned |= g_str_equal(file, suggestion->function->file);
    g_autofree char *before = path_join(source, file), *after = path_join(scratch, "edited");
    g_autofree char *text =
        concerned && !g_file_test(before, G_FILE_TEST_IS_SYMLINK) ? file_text(before) : NULL;
    g_autofree char *edited = text ? edit_file(file, text, suggestions) : NULL;
    if (!edited || g_str_equal(text, edited))
        return true;
    g_autoptr(Command) command =
        command_new("/bin/sh", "-c",
                    "diff -u --label \"a/$1$4\" --label \"b/$1$4\" \"$2\" \"$3\"; [ $? -le 1 ]",
                    "diff", file, before, after, strchr(file, ' ') ? "\t" : "", NULL);
    g_autoptr(GString) hunks =
        file_write(after, edited, -1, error) ? tool_output(command, error) : NULL;
    if (hunks)
        g_string_append(patch, hunks->str);
    return hunks;
}

char *edits_as_patch(const char *source, const char *scratch, const SuggestionList *suggestions,
                     GError **error)
{
    g_autoptr(GString) patch = g_string_new(NULL);
    g_autoptr(Strings) files = tree_list(source);
    EACH (const char, file, files)
        if (!append_diff(source, scratch, file, suggestions, patch, error))
            return NULL;
    return g_strdup(patch->str);
}
