#include "report/formats/renderers.h"

#include "base/seal.h"
#include "base/text.h"
#include "report/formats/html_text.h"
#include "report/formats/markdown_text.h"

/* GitHub refuses a comment of more than 65,536 characters. The rest is for the poster's words. */
enum { MOST_BYTES = 60000, MOST_CLOSING_BYTES = 20000 };
/* A report that is too long is tried with ever fewer rows in a table and items in a list. */
enum { MOST_ROWS = 1280, LEAST_ROWS = 10, BYTES_FOR_A_ROW = 100 };

#define SHORTENED \
    "This report was shortened to fit in a comment. The text, HTML and JSON have all of it."

static void append_row(const Block *table, const ItemList *row, GString *out)
{
    EACH (const Item, item, row) {
        const char *emphasis =
            *item->text && (item->tone == TONE_GOOD || item->tone == TONE_BAD) ? "**" : "";
        if (AT(AT(table->rows, 0), item_index)->align == ALIGN_BAR)
            continue;
        g_autofree char *text = g_strstrip(g_strdup(item->text));
        g_string_append_printf(out, "| %s", emphasis);
        markdown_append_text(text, true, out);
        g_string_append_printf(out, "%s ", emphasis);
    }
    g_string_append(out, "|\n");
}

static void append_table(const Block *table, guint most, GString *out)
{
    append_row(table, AT(table->rows, 0), out);
    EACH (const Item, heading, AT(table->rows, 0))
        g_string_append(out, heading->align == ALIGN_BAR     ? ""
                             : heading->align == ALIGN_RIGHT ? "| ---: "
                                                             : "| --- ");
    g_string_append(out, "|\n");
    guint count = table->rows->len - 1;
    for (guint row = 1; row <= MIN(count, most); row++)
        append_row(table, AT(table->rows, row), out);
    if (count > most)
        g_string_append_printf(out, "\nAnd %u more row%s.\n", count - most, plural(count - most));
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
            markdown_append_text(g_strchug(*line), false, out);
        g_string_append_c(out, '\n');
        in_quotation = quoted;
    }
}

static void append_block(const Block *block, guint most, GString *out)
{
    g_autofree char *text =
        block->text ? text_shorten(block->text, (size_t)most * BYTES_FOR_A_ROW) : NULL;
    if (block->fold) {
        html_append_text(block->fold, g_string_append(out, "<details><summary>"));
        g_string_append(out, "</summary>\n\n");
    }
    if (block->kind == BLOCK_TABLE) {
        append_table(block, most, out);
    } else if (block_is_code(block)) {
        markdown_append_code(text, out);
    } else if (block->kind == BLOCK_NOTE) {
        append_note(text, out);
    } else {
        g_string_append(out, block->kind == BLOCK_HEADING  ? "### "
                             : block->kind == BLOCK_ANSWER ? "**"
                                                           : "");
        markdown_append_text(g_strstrip(text), false, out);
        g_string_append(out, block->kind == BLOCK_ANSWER ? "**\n" : "\n");
    }
    g_string_append(out, block->fold ? "\n</details>\n" : "");
}

/* The blocks from `from` up to `to`. False if some were passed over to stay within `room` bytes. */
static bool append_blocks(const Report *report, guint from, guint to, guint most, size_t room,
                          GString *out)
{
    size_t start = out->len;
    guint notes = 0;
    bool fits = true;
    for (guint i = from; i < to; i++) {
        const Block *block = AT(report->blocks, i);
        if (block->kind == BLOCK_PLOT || (block->fold && block->kind == BLOCK_TABLE))
            continue;
        if (!fits && block->kind != BLOCK_COMMAND)
            continue;
        size_t before = out->len;
        notes = block->kind == BLOCK_NOTE ? notes + 1 : 0;
        g_string_append(out, i && notes < 2 ? "\n" : "");
        if (notes <= most)
            append_block(block, most, out);
        else if (notes == most + 1)
            g_string_append(out, "- And more.\n");
        if (out->len - start > room) {
            g_string_truncate(out, before);
            fits = false;
        }
    }
    return fits;
}

/* Where the results come from is kept, even if some of them must go. */
static void append_shortened(const Report *report, GString *out)
{
    guint count = report->blocks->len;
    for (guint most = MOST_ROWS; most >= LEAST_ROWS; most /= 2)
        if (append_blocks(report, 0, count, most, MOST_BYTES, g_string_truncate(out, 0)))
            return;
    guint closing = report->closing ? (guint)list_index(report->blocks, report->closing) : count;
    append_blocks(report, 0, closing, LEAST_ROWS, MOST_BYTES - MOST_CLOSING_BYTES,
                  g_string_truncate(out, 0));
    append_blocks(report, closing, count, LEAST_ROWS, MOST_CLOSING_BYTES, out);
}

void render_markdown(const Report *report, GString *out)
{
    if (!append_blocks(report, 0, report->blocks->len, G_MAXINT, MOST_BYTES, out)) {
        append_shortened(report, out);
        g_string_append(out, "\n" SHORTENED "\n");
    }
    seal_append(g_string_append(out, "\n" REPORT_SIGNATURE), "\n");
}
