#include "import/mail.h"

#include "import/headings.h"

enum { LONGEST_SIGNATURE = 8 };

#define HEADER                                                                                    \
    "^((from|to|b?cc|subject|date|sent|received|reply-to|references|in-reply-to|message-id|"      \
    "mime-version|return-path|user-agent|(content|list|x|dkim)-[a-z-]+|[a-z-]+-by|author(date)?|" \
    "discussion|fixes|closes|tel|phone|mobile|fax)\\.?: |from \\S+ +\\w{3} \\w{3} +\\d|"          \
    "commit [0-9a-f]{7,}\\b|on .* wrote:$)"
#define PATCH_SUMMARY                                                                            \
    "^( ?\\S.*\\| +(\\d+ [-+]+|Bin .*)| ?\\S*[./]\\S* +\\| +0| ?\\d+ files? changed.*|"          \
    " ?(create|delete) mode \\d+ .*|diff -.*|index [0-9a-f]+\\.\\..*|(new|deleted) file mode.*|" \
    "(---|\\+\\+\\+) ([ab]/|/dev/null).*)$"

/* g_str_has_prefix would measure all the rest of the text each time. */
static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static char *next_line(char *line)
{
    char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static bool is_blank(const char *line)
{
    return strchr("\n", line[strspn(line, " \t")]);
}

static bool has_digit(const char *line)
{
    return g_ascii_isdigit(line[strcspn(line, G_CSET_DIGITS "\n")]);
}

/* The count of lines in "-12,7" or "+12". */
static gint64 hunk_length(const char *range)
{
    range += strspn(range, "-+" G_CSET_DIGITS);
    return *range == ',' ? g_ascii_strtoll(range + 1, NULL, 10) : 1;
}

/* A hunk that was cut short, as in a reply, ends at the first line that cannot be part of it. */
static char *end_of_hunk(char *line)
{
    const char *second = line + strcspn(line, "+\n");
    gint64 old = hunk_length(line + strlen("@@ ")), new = hunk_length(second);
    for (line = next_line(line); *line && (old > 0 || new > 0) && strchr(" \t+-\\\n", *line);
         line = next_line(line)) {
        old -= !strchr("+\\", *line);
        new -= !strchr("-\\", *line);
    }
    return line;
}

/* In a thread, a reply may follow the signature of a quoted mail. */
static char *end_of_signature(char *line)
{
    char *paragraph_end = NULL;
    for (int count = 0; *line; line = next_line(line), count++) {
        paragraph_end = !paragraph_end && count > 1 && is_blank(line) ? line : paragraph_end;
        if (paragraph_end && count > LONGEST_SIGNATURE)
            return paragraph_end;
    }
    return line;
}

/* The end of the trimming that starts at `line`, which is `line` itself if none does. */
static char *end_of_trimming(char *line, const char *previous)
{
    static GRegex *header, *patch_summary;
    char *next = next_line(line);
    if (starts_with(line, "@@ -"))
        return end_of_hunk(line);
    if (starts_with(line, "-- \n") ||
        (starts_with(line, "--\n") && is_blank(previous) && !has_digit(next)))
        return end_of_signature(line);
    g_autofree char *text = g_strchomp(g_strndup(line, (size_t)(next - line)));
    if (!text_matches(&header, HEADER, text))
        return text_matches(&patch_summary, PATCH_SUMMARY, text) ? next : line;
    while (*next && strchr(" \t", *next) && strchr("<@", next[strcspn(next, "<@\n")]))
        next = next_line(next);
    return next;
}

void mail_blank(char *from, const char *to)
{
    for (; from < to; from++)
        *from = *from == '\n' ? '\n' : ' ';
}

/* Only on a line that starts with a tag of a comment's layout: a name may have <b> in it. */
static void blank_tags(char *line)
{
    static GRegex *tag;
    if (*line != '<')
        return;
    const char *end = strchrnul(line, '\n');
    g_autofree char *text = g_strndup(line, (size_t)(end - line));
    if (!text_matches(&tag, "^</?(details|summary|pre|p|br|sub|h\\d)\\b", text))
        return;
    for (char *close; (line = memchr(line, '<', (size_t)(end - line))) &&
                      (close = memchr(line, '>', (size_t)(end - line)));)
        mail_blank(line, close + 1);
}

void mail_restore_spaces(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        bool is_space = starts_with(in, "\u00a0") && !(out > text && g_ascii_isdigit(out[-1]) &&
                                                       strspn(in + 2, G_CSET_DIGITS) == 3);
        *out++ = (char)(is_space ? ' ' : *in);
        in += is_space ? 2 : 1;
    }
    *out = '\0';
}

/* Terminals draw tables with boxes. */
static void redraw_in_ascii(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        if ((starts_with(in, "\xe2\x94") || starts_with(in, "\xe2\x95")) && in[2]) {
            *out++ =
                starts_with(in, "\u2502") || starts_with(in, "\u2503") || starts_with(in, "\u2551")
                    ? '|'
                    : '-';
            in += 3;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

bool could_be_mail(const char *text)
{
    return !text[strnlen(text, LONGEST_MAIL)];
}

void mail_blank_trimmings(char *text)
{
    redraw_in_ascii(text);
    const char *previous = "";
    for (char *line = text, *end; *line; previous = line, line = end) {
        end = end_of_trimming(line, previous);
        mail_blank(line, end);
        blank_tags(line);
        end = end > line ? end : next_line(line);
    }
}
