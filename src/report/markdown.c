#include "report/renderers.h"

static void append_escaped(const char *text, GString *out)
{
    size_t digits = strspn(text, G_CSET_DIGITS);
    for (const char *c = text; *c; c++) {
        bool within_word = *c == '_' && c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        bool starts_block =
            c == text + digits && strchr(digits ? ".)" : "-+=", *c) && (c[1] == ' ' || c[1] == *c);
        const char *entity = *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : *c == '&' ? "&amp;" : NULL;
        if (starts_block || (strchr("\\`*_[]|~$#", *c) && !within_word))
            g_string_append_c(out, '\\');
        g_string_append_len(out, entity ? entity : c, entity ? -1 : 1);
    }
}

static void append_table(const Block *table, GString *out)
{
    const ItemList *headings = AT(table->rows, 0);
    EACH (const ItemList, row, table->rows) {
        EACH (const Item, item, row) {
            const char *emphasis =
                *item->text && (item->tone == TONE_GOOD || item->tone == TONE_BAD) ? "**" : "";
            if (AT(headings, item_index)->align == ALIGN_BAR)
                continue;
            g_autofree char *text = g_strstrip(g_strdup(item->text));
            g_string_append_printf(out, "| %s", emphasis);
            append_escaped(text, out);
            g_string_append_printf(out, "%s ", emphasis);
        }
        g_string_append(out, "|\n");
        if (row_index)
            continue;
        EACH (const Item, heading, headings)
            g_string_append(out, heading->align == ALIGN_BAR     ? ""
                                 : heading->align == ALIGN_RIGHT ? "| ---: "
                                                                 : "| --- ");
        g_string_append(out, "|\n");
    }
}

/* A program's output is indented into a code block, which nothing in it can close. */
static void append_note(const char *text, GString *out)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool in_quotation = false;
    for (char **line = lines; *line; line++) {
        bool quoted = line != lines && g_str_has_prefix(*line, "| ");
        g_string_append(out, line == lines            ? "- "
                             : quoted && in_quotation ? "      "
                             : quoted                 ? "\n      "
                                                      : "\n  ");
        if (quoted)
            g_string_append(out, *line + 2);
        else
            append_escaped(g_strchug(*line), out);
        g_string_append_c(out, '\n');
        in_quotation = quoted;
    }
}

static void append_code(const char *text, GString *out)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++)
        g_string_append_printf(out, "    %s\n", *line);
}

void render_markdown(const Report *report, GString *out)
{
    BlockKind previous = BLOCK_ANSWER;
    EACH (const Block, block, report->blocks) {
        if (block->kind == BLOCK_PLOT)
            continue;
        if (block_index && (block->kind != BLOCK_NOTE || previous != BLOCK_NOTE))
            g_string_append_c(out, '\n');
        previous = block->kind;
        if (block->kind == BLOCK_TABLE) {
            append_table(block, out);
        } else if (block->kind == BLOCK_CODE) {
            append_code(block->text, out);
        } else if (block->kind == BLOCK_NOTE) {
            append_note(block->text, out);
        } else {
            g_string_append(out, block->kind == BLOCK_HEADING  ? "### "
                                 : block->kind == BLOCK_ANSWER ? "**"
                                                               : "");
            append_escaped(block->text, out);
            g_string_append(out, block->kind == BLOCK_ANSWER ? "**\n" : "\n");
        }
    }
    g_string_append(out, "\n" REPORT_SIGNATURE "\n");
}
