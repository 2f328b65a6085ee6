/* A flame graph that hangs from its top. With no script, a box's details are its tooltip. */
#include "report/plot.h"

#include "base/text.h"
#include "report/formats/html_text.h"

#include <math.h>

enum { WIDTH = 928, ROW = 17, LETTER = 7, PADDING = 3, FEWEST_LETTERS = 4 };

const char flame_styles[] =
    "figure.flame{max-width:none}.flame svg{width:100%;min-width:46rem;font:11.5px monospace}\n"
    ".flame rect{fill:var(--rule);stroke:var(--paper)}.flame .gain{fill:#56b4e9}.flame "
    ".loss{fill:#f08a3c}\n"
    ".flame text{pointer-events:none}.flame g:hover rect{stroke:var(--ink)}\n";

static void append_box(const FlameBox *box, GString *out)
{
    double x = WIDTH * box->left, width = WIDTH * box->width;
    g_autofree char *place = g_strdup_printf("x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"", x,
                                             ROW * box->depth, width, ROW);
    html_append_text(box->details, g_string_append(out, "<g><title>"));
    g_string_append_printf(out, "</title><rect %s/>", place);
    if (fabs(box->change) >= 0.01)
        g_string_append_printf(out, "<rect class=\"%s\" %s fill-opacity=\"%.2f\"/>",
                               box->change < 0 ? "gain" : "loss", place, 0.75 * fabs(box->change));
    long room = (long)(width - PADDING) / LETTER, length = g_utf8_strlen(box->name, -1);
    if (room >= MIN(length, FEWEST_LETTERS)) {
        g_autofree char *start = g_utf8_substring(box->name, 0, length <= room ? length : room - 1);
        g_string_append_printf(out, "<text x=\"%.1f\" y=\"%d\">", x + PADDING,
                               ROW * box->depth + ROW - 5);
        html_append_text(start, out);
        g_string_append(out, length <= room ? "</text>" : "&#8230;</text>");
    }
    g_string_append(out, "</g>\n");
}

void flame_to_html(const Plot *plot, GString *out)
{
    int rows = 0;
    for (guint i = 0; i < plot->boxes->len; i++)
        rows = MAX(rows, g_array_index(plot->boxes, FlameBox, i).depth + 1);
    html_append_text(plot->caption, g_string_append(out, "<figure class=\"flame\"><figcaption>"));
    g_string_append_printf(
        out,
        "</figcaption>\n<div class=\"wide\"><svg role=\"img\" aria-label=\"Flame "
        "graph\" viewBox=\"0 0 %d %d\">\n",
        WIDTH, ROW * rows);
    for (guint i = 0; i < plot->boxes->len; i++)
        append_box(&g_array_index(plot->boxes, FlameBox, i), out);
    g_string_append(out, "</svg></div></figure>\n");
}
