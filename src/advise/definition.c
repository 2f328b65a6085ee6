#include "advise/definition.h"

#include "base/text.h"

#define COMMENT_OR_LITERAL  \
    "/\\*[\\s\\S]*?\\*/|//" \
    "(?:\\\\\\r?\\n|[^\\n])*+|\"(?:\\\\[\\s\\S]|[^\"\\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\\n])++'"
#define DIRECTIVE "^[ \\t]*#(?:\\\\\\r?\\n|[^\\n])*+"
/* What stands before a type to export a function. */
#define LINKAGE "\\b(extern|_*inline_*|\\w*(API|EXTERN|EXPORT|PUBLIC)\\w*|[A-Z_]+_FUNC)\\b\\s*"

static char *blank_matches(const char *pattern, const char *text)
{
    char *copy = g_strdup(text);
    g_autoptr(GRegex) regex = regex_compile(pattern, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        for (int i = start; i < end; i++)
            copy[i] = text[i] == '\n' ? '\n' : ' ';
    }
    return copy;
}

char *source_blank(const char *source)
{
    return blank_matches(COMMENT_OR_LITERAL, source);
}

/* Behind the bracket that closes the one at `open`; or NULL. */
static const char *skip_brackets(const char *open)
{
    int depth = 0;
    for (const char *c = open; *c; c++) {
        depth += strchr("({[", *c) ? 1 : strchr(")}]", *c) ? -1 : 0;
        if (!depth)
            return c > open ? c + 1 : NULL;
    }
    return NULL;
}

static Strings *read_parameters(Arena *arena, const char *open, const char *end)
{
    Strings *names = arena_take_list(arena, strings_new());
    for (const char *start = open + 1, *c = start; c && c < end;
         c = strchr("([", *c) ? skip_brackets(c) : c + 1) {
        if (*c != ',' && c != end - 1)
            continue;
        g_autofree char *text = g_strstrip(g_strndup(start, (size_t)(c - start)));
        char *name =
            regex_first("(?|\\(\\s*\\*[\\w\\s]*?(\\w+)\\s*\\)|(\\w+)\\s*(?:\\[.*\\])?\\z)", text);
        if (name && !g_str_equal(text, "void"))
            list_add(names, name);
        else
            g_free(name);
        start = c + 1;
    }
    return names;
}

static int count_matches(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    return MAX(0, (int)g_strv_length(parts) - 1);
}

/* `above` is the blanked source before the definition, and `code` the definition. */
static bool check_meaning(const char *above, const char *code, GError **error)
{
    if (count_matches("^[ \\t]*#[ \\t]*if", above) >
            count_matches("^[ \\t]*#[ \\t]*endif", above) ||
        regex_matches(DIRECTIVE, code))
        return fail(error, "it depends on #if, or has another directive in it");
    if (regex_matches("^[^{]*\\.\\.\\.", code))
        return fail(error, "it takes a variable number of arguments");
    g_autofree char
        *marked = regex_first("\\A[^{]*(no_?inline|noipa|weak|naked|ifunc)", code),
        *kept = regex_first(
            "\\{[\\s\\S]*\\bstatic\\b(?![^;=*]*\\bconst\\b[^;=*]*=)[^;=\\[]*?(\\w+)\\s*[;=\\[,]",
            code),
        *own_name = regex_first(
            "\\b(__func__|__FUNCTION__|__LINE__|__FILE__|__COUNTER__|__builtin_return_address)\\b",
            code);
    if (marked)
        return fail(error, "it is marked %s", marked);
    if (kept)
        return fail(error, "each file would get its own copy of its static variable %s", kept);
    if (own_name)
        return fail(error, "its %s would change", own_name);
    g_autoptr(GRegex) macros = regex_compile("^[ \\t]*#[ \\t]*(?:define|undef)[ \\t]+(\\w+)", NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(macros, above, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *macro = g_match_info_fetch(match, 1),
                        *use = g_strdup_printf("\\b%s\\b", macro);
        if (regex_matches(use, code))
            return fail(error, "it needs the macro %s, which its own file defines", macro);
    }
    return true;
}

/* Sets where `name` starts and ends on that line, with any brackets around it. */
static bool find_name(const char *code, const char *name, int line, int *start, int *end)
{
    const char *at = code;
    for (int i = 1; at && i < line; i++)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    g_autofree char *escaped = g_regex_escape_string(name, -1),
                    *pattern =
                        g_strdup_printf("\\G[^\\n]*?(\\(%s\\)|\\b%s)(?=\\s*\\()", escaped, escaped);
    g_autoptr(GRegex) regex = regex_compile(pattern, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return at && g_regex_match_full(regex, code, -1, (int)(at - code), 0, &match, NULL) &&
           g_match_info_fetch_pos(match, 1, start, end);
}

static const char *text_between(Arena *arena, const char *text, ptrdiff_t start, ptrdiff_t end)
{
    return arena_take_text(arena, g_strndup(text + start, (size_t)(end - start)));
}

Definition *definition_read(Arena *arena, const char *source, const char *name, int line,
                            GError **error)
{
    g_autofree char *blanked = source_blank(source), *code = blank_matches(DIRECTIVE, blanked);
    int name_start = 0, name_end = 0;
    const char *open = find_name(code, name, line, &name_start, &name_end)
                           ? strchr(code + name_end, '(')
                           : NULL,
               *closed = open ? skip_brackets(open) : NULL,
               *body = closed ? closed + strspn(closed, " \t\r\n") : NULL,
               *end = body && *body == '{' ? skip_brackets(body) : NULL;
    if (!end) {
        fail(error, "its definition is not of the plain form 'TYPE NAME(PARAMETERS) { ... }'");
        return NULL;
    }
    ptrdiff_t start = name_start;
    while (start && !strchr(";}", code[start - 1]))
        start--;
    start += (ptrdiff_t)strspn(code + start, " \t\r\n");
    if (!check_meaning(text_between(arena, blanked, 0, start),
                       text_between(arena, blanked, start, end - code), error))
        return NULL;
    g_autoptr(GRegex) linkage = regex_compile(LINKAGE, NULL);
    Definition *definition = arena_make(arena, Definition);
    *definition = (Definition){
        .text = text_between(arena, source, start, end - code),
        .before_name = text_between(arena, source, start, name_start),
        .after_name = text_between(arena, source, name_end, body - code),
        .type = arena_take_text(arena, g_regex_replace_literal(linkage, code + start,
                                                               name_start - start, 0, "", 0, NULL)),
        .body = text_between(arena, source, body - code, end - code),
        .code = text_between(arena, code, body - code, end - code),
        .parameters = read_parameters(arena, open, closed)};
    return definition;
}
