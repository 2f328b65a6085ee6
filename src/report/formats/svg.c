#include "report/plot.h"

#include "base/text.h"
#include "report/formats/html_text.h"
#include "report/formats/renderers.h"

#include <math.h>

enum {
    WIDTH = 440,
    HEIGHT = 240,
    ROW_HEIGHT = 24,
    TOP = 24,
    BOTTOM = 40,
    RIGHT = 16,
    LETTER = 8,
    LONGEST_NAME = 22,
    COLOURS = 7
};

/* Okabe and Ito's colours, and a shape for each, so that colour is never the only sign. */
const char plot_styles[] =
    "figure{margin:1rem "
    "0;break-inside:avoid;max-width:34rem}figcaption{color:var(--faint);font-size:.9em}\n"
    "figure>svg{width:100%;height:auto;font-size:13px}svg text{fill:var(--ink)}\n"
    ".grid{stroke:var(--rule)}.zero{stroke:var(--faint)}.mark{fill:currentColor}.many "
    ".mark{opacity:.6}\n"
    ".line{fill:none;stroke:currentColor;stroke-width:2}.band{fill:currentColor;opacity:.16}\n"
    ".legend span{display:inline-block;margin-right:1em}.legend svg{width:12px;height:12px}\n"
    ".s0{color:var(--faint)}.s1{color:var(--good)}.s2{color:#e69f00}.s3{color:#009e73}.s4{color:#"
    "cc79a7}.s5{color:var(--bad)}.s6{color:#56b4e9}\n";

static const char *const shapes[] = {
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l5 8.5h-10z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 5l5-8.5h-10z",
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
};

typedef struct {
    double least, most, step; /* of the data */
    double from, to;          /* on the page */
} Axis;

static void axis_include(Axis *axis, double value)
{
    if (isfinite(value)) {
        axis->least = fmin(axis->least, value);
        axis->most = fmax(axis->most, value);
    }
}

/* Widens it to round numbers. */
static void axis_finish(Axis *axis)
{
    if (!(axis->most - axis->least > 1e-9 * fabs(axis->most))) {
        double centre = isnan(axis->most) ? 0 : axis->most,
               room = centre != 0 ? fabs(centre) / 20 : 1;
        axis->least = centre - room;
        axis->most = centre + room;
    }
    double rough = (axis->most - axis->least) / 5, power = pow(10, floor(log10(rough)));
    axis->step = power * (rough <= power       ? 1
                          : rough <= 2 * power ? 2
                          : rough <= 5 * power ? 5
                                               : 10);
    axis->least = floor(axis->least / axis->step) * axis->step;
    axis->most = ceil(axis->most / axis->step) * axis->step;
}

static double place(const Axis *axis, double value)
{
    return axis->from +
           (value - axis->least) / (axis->most - axis->least) * (axis->to - axis->from);
}

static void append_label(double x, double y, const char *anchor, const char *text, GString *out)
{
    g_string_append_printf(out, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">", x, y, anchor);
    html_append_text(text, out);
    g_string_append(out, "</text>");
}

static void append_line(const char *class, double x1, double y1, double x2, double y2, GString *out)
{
    g_string_append_printf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>", class, x1, y1,
                           x2, y2);
}

static void append_ticks(const Plot *plot, const Axis *axis, const Axis *across, bool horizontal,
                         GString *out)
{
    for (long i = 0, count = MIN(lround((axis->most - axis->least) / axis->step), 20); i <= count;
         i++) {
        double value = round(axis->least / axis->step + (double)i) * axis->step + 0.0,
               at = place(axis, value);
        bool in_thousands =
            axis->step >= 1000 && fabs(axis->most) >= 10000 && plot->kind != PLOT_ROWS;
        g_autofree char *text =
            g_strdup_printf(plot->kind == PLOT_ROWS && value != 0 ? "%+g%s" : "%g%s",
                            in_thousands ? value / 1000 : value,
                            plot->kind == PLOT_ROWS      ? "%"
                            : in_thousands && value != 0 ? "k"
                                                         : "");
        const char *class = value == 0 ? "zero" : "grid";
        if (horizontal) {
            append_line(class, at, across->from, at, across->to, out);
            append_label(at, fmax(across->from, across->to) + 16, "middle", text, out);
        } else {
            append_line(class, across->from, at, across->to, at, out);
            append_label(across->from - 6, at + 4, "end", text, out);
        }
    }
}

static void append_band(const PlotSeries *series, guint from, guint to, const Axis *x,
                        const Axis *y, GString *out)
{
    guint count = to - from;
    if (count == 1) {
        Point point = POINT(series, from);
        append_line("line", place(x, point.x), place(y, point.low), place(x, point.x),
                    place(y, point.high), out);
    }
    if (count < 2)
        return;
    g_string_append(out, "<polygon class=\"band\" points=\"");
    for (guint i = 0; i < 2 * count; i++) {
        Point point = POINT(series, from + (i < count ? i : 2 * count - 1 - i));
        g_string_append_printf(out, "%.1f,%.1f ", place(x, point.x),
                               place(y, i < count ? point.low : point.high));
    }
    g_string_append(out, "\"/>");
}

static void append_band_and_line(const PlotSeries *series, const Axis *x, const Axis *y,
                                 GString *out)
{
    static const char *const dashes[] = {"none", "7 3", "2 3", "9 3 2 3"};
    /* The band has a gap where there is no interval, or that point would look the surest. */
    for (guint from = 0, to; from < series->points->len; from = to + 1) {
        for (to = from;
             to < series->points->len && isfinite(POINT(series, to).high - POINT(series, to).low);)
            to++;
        append_band(series, from, to, x, y, out);
    }
    g_string_append_printf(out, "<polyline class=\"line\" stroke-dasharray=\"%s\" points=\"",
                           dashes[series->style % G_N_ELEMENTS(dashes)]);
    for (guint i = 0; i < series->points->len; i++)
        g_string_append_printf(out, "%.1f,%.1f ", place(x, POINT(series, i).x),
                               place(y, POINT(series, i).y));
    g_string_append(out, "\"/>");
}

static void append_series(const Plot *plot, guint index, const Axis *x, const Axis *y, GString *out)
{
    const PlotSeries *series = AT(plot->series, index);
    double row = TOP / 2.0 + ROW_HEIGHT * (index + 0.5);
    if (plot->kind == PLOT_ROWS) {
        g_autofree char *printable = text_printable(series->name, -1),
                        *name = text_shorten(printable, LONGEST_NAME);
        append_label(x->from - 8, row + 4, "end", name, out);
    }
    g_string_append_printf(out, "<g class=\"s%d%s\">", series->style % COLOURS,
                           series->points->len > 1 && plot->kind != PLOT_LINES ? " many" : "");
    if (plot->kind == PLOT_LINES)
        append_band_and_line(series, x, y, out);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (guint i = 0; i < series->points->len; i++) {
        Point point = POINT(series, i);
        double across = place(x, point.x), down = plot->kind == PLOT_ROWS ? row : place(y, point.y);
        if (isfinite(point.low) && isfinite(point.high) && plot->kind == PLOT_ROWS)
            append_line("line", place(x, point.low), down, place(x, point.high), down, out);
        else if (isfinite(point.low) && isfinite(point.high) && plot->kind == PLOT_DOTS)
            append_line("line", across, place(y, point.low), across, place(y, point.high), out);
        g_string_append_printf(marks, "M%.1f %.1f%s", across, down,
                               shapes[series->style % G_N_ELEMENTS(shapes)]);
    }
    g_string_append_printf(out, "<path class=\"mark\" d=\"%s\"/></g>\n", marks->str);
}

static void append_legend(const Plot *plot, GString *out)
{
    g_string_append(out, "<div class=\"legend\">");
    EACH (const PlotSeries, series, plot->series) {
        g_string_append_printf(out,
                               "<span><svg class=\"s%d\" viewBox=\"-6 -6 12 12\"><path "
                               "class=\"mark\" d=\"M0 0%s\"/></svg> ",
                               series->style % COLOURS,
                               shapes[series->style % G_N_ELEMENTS(shapes)]);
        html_append_text(series->name, out);
        g_string_append(out, "</span>");
    }
    g_string_append(out, "</div>");
}

static void fit_axes(const Plot *plot, Axis *x, Axis *y)
{
    bool rows = plot->kind == PLOT_ROWS;
    *x = (Axis){rows ? 0 : (double)NAN, rows ? 0 : (double)NAN, 0, 56, WIDTH - RIGHT - 8};
    *y = (Axis){NAN, NAN, 0, rows ? TOP / 2.0 + ROW_HEIGHT * plot->series->len : HEIGHT - BOTTOM,
                rows ? TOP / 2.0 : TOP + 4};
    EACH (const PlotSeries, series, plot->series) {
        x->from = rows ? fmax(x->from, 14 + LETTER * MIN(text_width(series->name), LONGEST_NAME))
                       : x->from;
        for (guint i = 0; i < series->points->len; i++) {
            axis_include(x, POINT(series, i).x);
            axis_include(y, POINT(series, i).y);
            axis_include(rows ? x : y, POINT(series, i).low);
            axis_include(rows ? x : y, POINT(series, i).high);
        }
    }
    axis_finish(x);
    axis_finish(y);
    if (plot->kind == PLOT_LINES) {
        x->least = -0.25;
        x->most = plot->ticks->len - 0.75;
    }
}

void plot_to_html(const Plot *plot, GString *out)
{
    Axis x, y;
    fit_axes(plot, &x, &y);
    g_string_append(out, "<figure><figcaption>");
    html_append_text(plot->caption, out);
    g_string_append_printf(out,
                           "</figcaption>\n<svg role=\"img\" viewBox=\"0 0 %d %.0f\" aria-label=\"",
                           WIDTH, y.from + BOTTOM);
    html_append_text(plot->caption, out);
    g_string_append(out, "\">");
    int widest = 4;
    EACH (const char, tick, plot->ticks)
        widest = MAX(widest, text_width(tick));
    guint room = MAX(1, (guint)(x.to - x.from) / LETTER / (guint)(widest + 2));
    for (guint i = 0; i < plot->ticks->len; i += (plot->ticks->len - 1) / room + 1)
        append_label(place(&x, i), y.from + 16, "middle", AT(plot->ticks, i), out);
    if (plot->kind != PLOT_LINES)
        append_ticks(plot, &x, &y, true, out);
    if (plot->kind != PLOT_ROWS) {
        append_ticks(plot, &y, &x, false, out);
        append_label(0, 14, "start", plot->y_label, out);
    }
    append_label((x.from + x.to) / 2, y.from + BOTTOM - 6, "middle", plot->x_label, out);
    for (guint i = 0; i < plot->series->len; i++)
        append_series(plot, i, &x, &y, out);
    g_string_append(out, "</svg>");
    if (plot->kind != PLOT_ROWS)
        append_legend(plot, out);
    g_string_append(out, "</figure>\n");
}
