/* One file with no scripts, which loads nothing. */
#include "report/formats/renderers.h"

#include "base/seal.h"
#include "base/text.h"
#include "report/formats/html_text.h"

enum { LONG_TEXT = 16 };

static const char page_styles[] =
    ":root{color-scheme:light "
    "dark;--paper:#fff;--ink:#1b1f24;--faint:#5c6570;--rule:#dde1e6;--good:#0067a3;--bad:#b84d00}\n"
    "@media screen and "
    "(prefers-color-scheme:dark){:root{--paper:#14171b;--ink:#e4e7eb;--faint:#a0a9b4;--rule:#"
    "343a42;--good:#6cb8f0;--bad:#ff9a57}}\n"
    "body{background:var(--paper);color:var(--ink);font:16px/1.45 "
    "system-ui,sans-serif;max-width:58rem;margin:0 auto;padding:1rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.25rem;line-height:1.3;margin-bottom:.5rem}\n"
    "h1 span{display:block;margin-top:.5rem;font-size:1.05rem;line-height:1.45;font-weight:400}\n"
    "h2{font-size:1.05rem;margin:2rem 0 .5rem;break-after:avoid}ul{padding-left:1.2rem}\n"
    "summary{cursor:pointer;color:var(--faint);margin:.8rem 0}\n"
    ".wide{overflow-x:auto;overflow-wrap:normal;margin:.8rem "
    "0}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2rem .6rem;text-align:left;white-space:nowrap;border-bottom:1px solid "
    "var(--rule)}\n"
    "th,.faint,footer{color:var(--faint);font-weight:400}.right{text-align:right}tr{break-inside:"
    "avoid}\n"
    ".good{color:var(--good);font-weight:600}.bad{color:var(--bad);font-weight:600}\n"
    "pre{white-space:pre-wrap;margin:0 0 0 1rem;font-size:.85em}footer{margin-top:2rem}\n"
    "td.long{white-space:normal;overflow-wrap:anywhere;min-width:8em}\n"
    "@media (max-width:40rem){body{font-size:15px}h1{font-size:1.05rem}h1 span{font-size:1em}\n"
    "table{font-size:.75rem}th,td{padding:.2rem "
    ".3rem}td.parted,th{white-space:normal}.spare{display:none}}\n"
    "@media print{body{font-size:10pt}.wide{overflow:visible}th,td{white-space:normal}}\n";

static void append_element(const char *tag, const char *text, GString *out)
{
    g_string_append_printf(out, "<%s>", tag);
    html_append_text(text, out);
    g_string_append_printf(out, "</%s>\n", tag);
}

/* Only its first sentence is large. */
static void append_answer(const char *text, GString *out)
{
    const char *end = strstr(text, ". ");
    g_autofree char *first = end ? g_strndup(text, (size_t)(end + 2 - text)) : g_strdup(text);
    html_append_text(first, g_string_append(out, "<h1>"));
    if (end)
        append_element("span", end + 2, out);
    g_string_append(out, "</h1>\n");
}

static void append_table(const Block *table, GString *out)
{
    static const char *const tones[] = {
        [TONE_PLAIN] = "", [TONE_GOOD] = "good", [TONE_BAD] = "bad", [TONE_FAINT] = "faint"};
    const ItemList *headings = AT(table->rows, 0);
    g_string_append(out, "<div class=\"wide\"><table>\n");
    EACH (const ItemList, row, table->rows) {
        g_string_append(out, "<tr>");
        EACH (const Item, item, row) {
            Align align = AT(headings, item_index)->align;
            if (align == ALIGN_BAR)
                continue;
            /* A number stays with its unit, but two numbers may part. */
            g_string_append_printf(
                out, "<%s class=\"%s%s%s%s\">", row_index ? "td" : "th", tones[item->tone],
                align == ALIGN_RIGHT ? " right" : "",
                AT(headings, item_index)->spare ? " spare" : "",
                align == ALIGN_LEFT && text_width(item->text) > LONG_TEXT ? " long"
                : strstr(item->text, " +") || strstr(item->text, " -")    ? " parted"
                                                                          : "");
            html_append_text(item->text, out);
            g_string_append(out, row_index ? "</td>" : "</th>");
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

static void append_note(const char *text, GString *out)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_string_append(out, "<li>");
    for (char **line = lines; *line; line++) {
        bool quoted = line != lines && g_str_has_prefix(*line, "| ");
        append_element(quoted ? "pre" : "div", *line + (quoted ? 2 : 0), out);
    }
    g_string_append(out, "</li>\n");
}

void render_html(const Report *report, GString *out)
{
    g_string_append_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n<meta "
        "name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>buildoff report</title>\n<style>\n%s%s%s</style></head><body>\n",
        page_styles, plot_styles, report->calls ? flame_styles : "");
    bool in_list = false;
    EACH (const Block, block, report->blocks) {
        if (in_list != (block->kind == BLOCK_NOTE))
            g_string_append(out, (in_list = !in_list) ? "<ul>\n" : "</ul>\n");
        if (block->fold)
            append_element("summary", block->fold, g_string_append(out, "<details>"));
        if (block->kind == BLOCK_TABLE)
            append_table(block, out);
        else if (block->kind == BLOCK_NOTE)
            append_note(block->text, out);
        else if (block->plot)
            (block->plot->kind == PLOT_FLAME ? flame_to_html : plot_to_html)(block->plot, out);
        else if (block->kind == BLOCK_ANSWER)
            append_answer(block->text, out);
        else
            append_element(block->kind == BLOCK_TEXT ? "p"
                           : block_is_code(block)    ? "pre"
                                                     : "h2",
                           block->text, out);
        g_string_append(out, block->fold ? "</details>\n" : "");
    }
    g_string_append_printf(out, "%s<footer>" REPORT_SIGNATURE, in_list ? "</ul>\n" : "");
    seal_append(out, "</footer>\n</body></html>\n");
}
