#include "report/formats/markdown_text.h"

/* GitHub and GitLab find these in the rendered text, so a backslash does not stop them; only code
 * is left alone. They are mentions, mail addresses, references, links and emoji. */
#define LIVE "@[\\w\"]|[#!&%~$][\\d\"]|(?<!\\w)~\\w|\\bGH-\\d|www\\.|://|(?<![\\w:]):[\\w+-]+:"

static size_t longest_run_of_backticks(const char *text)
{
    size_t longest = 0;
    for (; (text = strchr(text, '`')); text += strspn(text, "`"))
        longest = MAX(longest, strspn(text, "`"));
    return longest;
}

static void append_escaped(const char *text, const char *from, const char *to, GString *out)
{
    size_t digits = strspn(text, G_CSET_DIGITS);
    for (const char *c = from; c < to; c++) {
        bool within_word = *c == '_' && c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        bool starts_block =
            c == text + digits && strchr(digits ? ".)" : "-+=", *c) && (c[1] == ' ' || c[1] == *c);
        const char *entity = *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : *c == '&' ? "&amp;" : NULL;
        if (starts_block || (strchr("\\`*_[]|~$#", *c) && !within_word))
            g_string_append_c(out, '\\');
        g_string_append_len(out, entity ? entity : c, entity ? -1 : 1);
    }
}

static void append_span(const char *word, bool in_table, GString *out)
{
    size_t inner = longest_run_of_backticks(word);
    g_autofree char *ticks = g_strnfill(inner + 1, '`');
    g_autoptr(GString) code = g_string_new(word);
    if (in_table)
        g_string_replace(code, "|", "\\|", 0);
    g_string_append_printf(out, "%s%s%s%s%s", ticks, inner ? " " : "", code->str, inner ? " " : "",
                           ticks);
}

void markdown_append_text(const char *text, bool in_table, GString *out)
{
    static GRegex *live;
    live = live ? live : g_regex_new(LIVE, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    for (const char *start = text, *end; *start; start = end) {
        end = start + strcspn(start, " ");
        const char *stop = end;
        if (g_regex_match_full(live, start, end - start, 0, 0, NULL, NULL)) {
            /* The sentence's own punctuation stays outside. */
            stop -= strchr(".,;:", end[-1]) &&
                    g_regex_match_full(live, start, end - 1 - start, 0, 0, NULL, NULL);
            g_autofree char *word = g_strndup(start, (size_t)(stop - start));
            append_span(word, in_table, out);
            start = stop;
        }
        end += strspn(end, " ");
        append_escaped(text, start, end, out);
    }
}

void markdown_append_code(const char *text, GString *out)
{
    g_autofree char *fence = g_strnfill(MAX(3, longest_run_of_backticks(text) + 1), '`');
    g_string_append_printf(out, "%s\n%s%s%s\n", fence, text,
                           g_str_has_suffix(text, "\n") ? "" : "\n", fence);
}
