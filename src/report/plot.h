/* A plot, in no format yet. */
#pragma once

#include "base/arena.h"

typedef struct {
    double x, y;
    double low, high; /* NaN for none; along x in PLOT_ROWS, and else along y */
} Point;

/* For series that stand for a verdict, and not for a variant. */
enum { STYLE_PLAIN = 0, STYLE_GOOD = 1, STYLE_BAD = 5 };

typedef struct {
    const char *name;
    int style; /* the same for a variant in every plot */
    GArray *points;
} PlotSeries;
DEFINE_LIST(PlotSeriesList, PlotSeries)

typedef enum {
    PLOT_ROWS,  /* a named row for each series, with x in percent */
    PLOT_LINES, /* with bands; x counts the `ticks` */
    PLOT_DOTS,
    PLOT_FLAME, /* of `boxes` */
} PlotKind;

typedef struct {
    const char *name, *details;
    int depth;
    double left, width; /* as fractions of the whole */
    double change;      /* from -1, the largest gain, to 1, the largest loss */
} FlameBox;

typedef struct {
    PlotKind kind;
    const char *caption, *x_label, *y_label;
    PlotSeriesList *series;
    Strings *ticks;
    GArray *boxes;
} Plot;

#define POINT(series, index) g_array_index((series)->points, Point, index)

/* As inline SVG in a <figure>, which needs `plot_styles` in its page. */
void plot_to_html(const Plot *plot, GString *out);
extern const char plot_styles[];
/* The same for PLOT_FLAME, with `flame_styles`. */
void flame_to_html(const Plot *plot, GString *out);
extern const char flame_styles[];
