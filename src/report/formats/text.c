#include "report/formats/renderers.h"

#include "base/seal.h"
#include "base/text.h"

DEFINE_LIST(LinesList, char *)

/* Two columns are left for the "> " of a reply. */
enum { WIDTH = 78, GAP = 2, WIDEST_COLUMN = 40 };

#define BOLD "\033[1m"
#define RESET "\033[0m"

typedef struct {
    const Report *report;
    const Block *table;
    int *widths; /* 0 for a column that is left out */
} TextTable;

static const Item *item_at(const Block *table, guint row, guint column)
{
    return AT(AT(table->rows, row), column);
}

static void end_line(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void append_item(const TextTable *fitted, const char *text, Tone tone, guint column,
                        GString *out)
{
    static const char *const colours[] = {[TONE_PLAIN] = "",
                                          [TONE_GOOD] = "\033[32m",
                                          [TONE_BAD] = "\033[31m",
                                          [TONE_FAINT] = "\033[2m"};
    int padding = MAX(0, fitted->widths[column] - text_width(text));
    bool right = item_at(fitted->table, 0, column)->align == ALIGN_RIGHT,
         coloured = fitted->report->colour && tone != TONE_PLAIN && *text;
    g_string_append_printf(out, "%*s%s%s%s%*s", GAP + (right ? padding : 0), "",
                           coloured ? colours[tone] : "", text, coloured ? RESET : "",
                           right ? 0 : padding, "");
}

/* The first column, then those from `first` up to `end`. An item that is too wide goes on below. */
static void append_row(const TextTable *fitted, guint row, guint first, guint end, GString *out)
{
    g_autoptr(LinesList) pieces = list_new_owning((GDestroyNotify)g_strfreev);
    guint height = 1;
    for (guint column = 0; column < end; column++) {
        g_autoptr(GString) folded = g_string_new(NULL);
        bool shown = fitted->widths[column] && (column == 0 || column >= first);
        text_append_folded(folded, "", shown ? item_at(fitted->table, row, column)->text : "",
                           MAX(fitted->widths[column], 1));
        list_add(pieces, g_strsplit(folded->str, "\n", -1));
        height = MAX(height, g_strv_length(AT(pieces, column)) - 1);
    }
    for (guint line = 0; line < height; line++) {
        for (guint column = 0; column < end; column = column ? column + 1 : first) {
            char **lines = AT(pieces, column);
            if (fitted->widths[column])
                append_item(fitted, line < g_strv_length(lines) ? lines[line] : "",
                            item_at(fitted->table, row, column)->tone, column, out);
        }
        end_line(out);
    }
}

static void append_table(const Report *report, const Block *table, GString *out)
{
    guint count = AT(table->rows, 0)->len;
    g_autofree int *widths = g_new0(int, count);
    int total = 0;
    for (guint column = 0; column < count; column++) {
        for (guint row = 0; row < table->rows->len; row++)
            widths[column] = MAX(widths[column], text_width(item_at(table, row, column)->text));
        widths[column] =
            MIN(widths[column], column ? WIDEST_COLUMN : WIDTH - WIDEST_COLUMN - 2 * GAP);
        widths[column] *= !item_at(table, 0, column)->spare;
        total += GAP + widths[column];
    }
    for (guint column = 0; column < count; column++)
        if (total > WIDTH + GAP && item_at(table, 0, column)->align == ALIGN_BAR)
            widths[column] = 0;
    TextTable fitted = {report, table, widths};
    for (guint first = 1, end; first < count; first = end) {
        int used = GAP + widths[0];
        for (end = first;
             end < count && used + (widths[end] ? GAP + widths[end] : 0) <= WIDTH + GAP; end++)
            used += widths[end] ? GAP + widths[end] : 0;
        g_string_append(out, first > 1 ? "\n" : "");
        for (guint row = 0; row < table->rows->len; row++)
            append_row(&fitted, row, first, end, out);
    }
}

static void append_note(const char *text, GString *out)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        bool quoted = line != lines && g_str_has_prefix(*line, "| ");
        text_append_folded(out,
                           line == lines ? "  - "
                           : quoted      ? "    | "
                                         : "    ",
                           *line + (quoted ? 2 : 0), WIDTH);
    }
}

/* What goes on from a long line stands under its second word. */
static void append_listing(const char *text, GString *out)
{
    enum { DEEPEST = 20 };
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        size_t lead = strspn(*line, " ");
        if (!lead && strstr(*line, ": ") && strcspn(*line, " ") < DEEPEST)
            lead = strcspn(*line, " ") + strspn(*line + strcspn(*line, " "), " ");
        g_autofree char *first = g_strdup_printf("    %.*s", (int)MIN(lead, DEEPEST), *line);
        text_append_folded(out, first, *line + MIN(lead, DEEPEST), WIDTH + GAP);
    }
}

/* A backslash continues the line, but not within single quotes, which must end around it. */
static void append_command(const char *text, GString *out)
{
    int column = 4;
    bool quoted = false;
    g_string_append(out, "    ");
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        g_autofree char *next = *c == ' ' ? g_strndup(c, 1 + strcspn(c + 1, " \n")) : NULL,
                        *one = g_utf8_substring(c, 0, 1);
        bool escaped = !quoted && c > text && c[-1] == '\\';
        if (!escaped && (next ? column + text_width(next) > WIDTH - GAP : column >= WIDTH)) {
            bool between = !quoted && *c == ' ';
            g_string_append(out, between ? " \\\n     " : quoted ? "'\\\n'" : "\\\n");
            column = between ? 5 : quoted;
        }
        quoted ^= *c == '\'' && !escaped;
        g_string_append(out, one);
        column = *c == '\n' ? 0 : column + text_width(one);
    }
    g_string_append_c(out, '\n');
}

void render_text(const Report *report, GString *out)
{
    BlockKind previous = BLOCK_HEADING;
    EACH (const Block, block, report->blocks) {
        if (block->kind == BLOCK_PLOT || block->fold)
            continue;
        bool title = block->kind == BLOCK_ANSWER || block->kind == BLOCK_HEADING;
        if (block_index && (title || previous == BLOCK_ANSWER ||
                            (previous == BLOCK_TABLE && block->kind == BLOCK_TABLE)))
            g_string_append_c(out, '\n');
        previous = block->kind;
        if (block->kind == BLOCK_TABLE) {
            append_table(report, block, out);
        } else if (block->kind == BLOCK_CODE) {
            g_string_append(out, block->text);
        } else if (block->kind == BLOCK_LISTING) {
            append_listing(block->text, out);
        } else if (block->kind == BLOCK_COMMAND) {
            append_command(block->text, out);
        } else if (block->kind == BLOCK_NOTE) {
            append_note(block->text, out);
        } else {
            g_string_append(out, title && report->colour ? BOLD : "");
            text_append_folded(out, title ? "" : "  ", block->text, WIDTH);
            g_string_insert(out, (gssize)out->len - 1, title && report->colour ? RESET : "");
        }
    }
    seal_append(g_string_append(out, "\n" REPORT_SIGNATURE), "\n");
}
