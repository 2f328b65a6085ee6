#include "base/text.h"

#include "base/files.h"
#include "base/passwords.h"

enum { LONGEST_QUOTED_LINE = 300, LONGEST_COMPARED_WORD = 64 };

static const char *encoding_of(const GString *bytes)
{
    const char *start = bytes->str;
    if (g_str_has_prefix(start, "\xff\xfe") || (bytes->len > 1 && start[0] && !start[1]))
        return "UTF-16LE";
    if (g_str_has_prefix(start, "\xfe\xff") || (bytes->len > 1 && !start[0] && start[1]))
        return "UTF-16BE";
    return g_utf8_validate_len(start, bytes->len, NULL) ? NULL : "WINDOWS-1252";
}

char *text_read(const char *path, size_t limit, GError **error)
{
    g_autoptr(GString) bytes = file_read(path, limit, error);
    if (!bytes)
        return NULL;
    const char *encoding = encoding_of(bytes);
    size_t size = bytes->len;
    g_autofree char *text =
        encoding ? g_convert(bytes->str, (gssize)size, "UTF-8", encoding, NULL, &size, NULL)
                 : g_string_free(g_steal_pointer(&bytes), false);
    if (!text || strlen(text) != size) {
        fail(error, "%s:1: this is not a text file", path);
        return NULL;
    }
    char *out = text + strcspn(text, "\r\xef");
    for (const char *in = out; *in; in++) {
        if (*in == '\xef' && in[1] == '\xbb' && in[2] == '\xbf' && (out == text || out[-1] == '\n'))
            in += 2;
        else if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    return g_steal_pointer(&text);
}

void text_strip_colours(char *text)
{
    char *out = text + strcspn(text, "\x1b");
    for (const char *in = out; *in;) {
        size_t code = in[0] == '\x1b' && in[1] == '[' ? 2 + strspn(in + 2, G_CSET_DIGITS ";") : 0;
        if (code && in[code] == 'm')
            in += code + 1;
        else
            *out++ = *in++;
    }
    *out = '\0';
}

/* Edits, with a swap of neighbours counting as one, and case as none. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    if (rows >= LONGEST_COMPARED_WORD || columns >= LONGEST_COMPARED_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_COMPARED_WORD][LONGEST_COMPARED_WORD];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best =
                cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_closest(const char *word, const Strings *choices)
{
    const char *closest = NULL;
    size_t least = strlen(word) < 5 ? 2 : 3;
    EACH (const char, choice, choices) {
        size_t distance = edit_distance(word, choice);
        if (distance < least) {
            least = distance;
            closest = choice;
        }
    }
    return closest;
}

char *text_suggest(const char *word, const Strings *choices)
{
    const char *closest = text_closest(word, choices);
    if (closest)
        return g_strdup_printf("; did you mean '%s'?", closest);
    g_autofree char *all = strings_join(choices, ", ");
    return g_strdup_printf("; choose from %s", all);
}

char *text_printable(const char *text, gssize size)
{
    g_autofree char *valid = g_utf8_make_valid(text, size), *masked = passwords_mask(valid),
                    *shown = g_utf8_make_valid(masked, -1);
    GString *out = g_string_new(NULL);
    for (const char *next = shown; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(out, character != '\n' && g_unichar_iscntrl(character) ? ' '
                                                                                       : character);
    }
    return g_string_free(out, false);
}

char *text_last_lines(const char *text, size_t size, int count)
{
    g_autofree char *printable = text_printable(text, (gssize)size);
    g_auto(GStrv) lines = g_strsplit(printable, "\n", -1);
    g_autoptr(Strings) kept = strings_new();
    for (guint i = g_strv_length(lines); i > 0 && (int)kept->len < count; i--) {
        const char *line = g_strchomp(lines[i - 1]);
        if (*line)
            list_insert(
                kept, 0,
                g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LONGEST_QUOTED_LINE)));
    }
    return strings_join(kept, "\n");
}

static int character_width(const char *text)
{
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

char *text_shorten(const char *text, size_t most)
{
    glong length = g_utf8_strlen(text, -1), kept = (glong)most - 3;
    if (length <= (glong)most)
        return g_strdup(text);
    g_autofree char *head = g_utf8_substring(text, 0, kept - kept / 2);
    return g_strconcat(head, "...", g_utf8_offset_to_pointer(text, length - kept / 2), NULL);
}

/* Where a line of at most `room` columns should end. */
static const char *fold_point(const char *line, int room)
{
    const char *end = line, *space = NULL;
    for (int used = 0; *end && *end != '\n'; end = g_utf8_next_char(end)) {
        if (*end == ' ' && end > line && end[-1] != ' ')
            space = end;
        used += character_width(end);
        if (used > room && end > line)
            return space ? space : end;
    }
    return end;
}

void text_append_folded(GString *out, const char *first, const char *text, int width)
{
    int indent = text_width(first);
    g_string_append(out, first);
    for (const char *line = text;;) {
        const char *end = fold_point(line, width - indent);
        g_string_append_len(out, line, end - line);
        g_string_append_c(out, '\n');
        line = *end == '\n' ? end + 1 : end + strspn(end, " ");
        if (!*line)
            return;
        g_string_append_printf(out, "%*s", indent, "");
    }
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

GRegex *regex_compile(const char *pattern, GError **error)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0,
                       error);
}

char *regex_first(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = regex_compile(pattern, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool regex_matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}
