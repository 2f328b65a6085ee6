#include "report/comparison_rows.h"
#include "report/parts.h"

#include "analysis/curves.h"
#include "base/text.h"

#include <math.h>

/* These keep a page small, however much data there is. */
enum { MOST_PLOTS = 40, MOST_SERIES = 40, MOST_DOTS = 600 };

static Plot *add_plot(Report *report, PlotKind kind, const char *caption, const char *x_label,
                      const char *y_label)
{
    Plot *plot = arena_make(report->arena, Plot);
    *plot = (Plot){
        kind, caption, x_label, y_label, arena_list(report->arena), arena_list(report->arena),
        NULL};
    if (report->plots++ < MOST_PLOTS)
        report_add(report, BLOCK_PLOT, "%s", caption)->plot = plot;
    return plot;
}

static PlotSeries *add_series(Report *report, Plot *plot, const char *variant, const char *name)
{
    const VariantResultList *variants = report->analysis->variants;
    int style = MAX(0, list_index(variants, FIND(variants, name, variant)));
    PlotSeries *series = arena_make(report->arena, PlotSeries);
    *series = (PlotSeries){name ? name : report_name(report, variant), style,
                           arena_array(report->arena, sizeof(Point))};
    if (plot->series->len < MOST_SERIES)
        list_add(plot->series, series);
    return series;
}

static void add_point(PlotSeries *series, Point point)
{
    if (isfinite(point.x) && isfinite(point.y))
        g_array_append_val(series->points, point);
}

static double percent(double ratio)
{
    return 100 * (ratio - 1);
}

static const char *change_label(Report *report, const CellData *cell)
{
    return arena_printf(report->arena, "change in %s",
                        arena_take_text(report->arena, describe_metric(cell)));
}

typedef struct {
    const char *label;
    double factor;
} Scale;

/* Short times get a unit in which they need no exponent. */
static Scale scale_of(Report *report, const Finding *finding)
{
    const CellData *cell = finding->cell;
    const char *unit = cell->unit;
    double factor = time_scale(AT(finding->measurements, 0)->level, &unit);
    return (Scale){
        *unit ? arena_printf(report->arena, "%s (%s)", cell->metric, unit) : cell->metric, factor};
}

static PlotSeries *add_row(Report *report, Plot *plot, const Comparison *comparison)
{
    const char *name = report_name(report, comparison->variant->name);
    if (!g_str_equal(comparison->baseline->name, report->analysis->baseline))
        name = arena_printf(report->arena, "%s / %s", name,
                            report_name(report, comparison->baseline->name));
    return add_series(report, plot, comparison->variant->name, name);
}

void plot_changes(Report *report, const ComparisonList *comparisons)
{
    Plot *plot = add_plot(report, PLOT_ROWS, "Changes, with their 95% intervals",
                          change_label(report, AT(comparisons, 0)->cell), NULL);
    EACH (const Comparison, comparison, comparisons)
        add_point(add_row(report, plot, comparison),
                  (Point){percent(comparison->ratio.ratio), 0, percent(comparison->ratio.low),
                          percent(comparison->ratio.high)});
}

void plot_suite(Report *report, const ComparisonList *comparisons)
{
    Plot *plot = add_plot(report, PLOT_ROWS, "The largest changes, with their 95% intervals",
                          change_label(report, AT(comparisons, 0)->cell), NULL);
    for (guint i = 0; i < MIN(comparisons->len, MOST_SERIES / 2); i++) {
        const Comparison *comparison = AT(comparisons, i);
        const char *variant = comparison->variant->name, *name = comparison->cell->case_name;
        if (report->analysis->variants->len > 2)
            name = arena_printf(report->arena, "%s: %s", report_name(report, variant), name);
        PlotSeries *series = add_series(report, plot, variant, name);
        series->style = comparison->verdict == VERDICT_WORSE    ? STYLE_BAD
                        : comparison->verdict == VERDICT_BETTER ? STYLE_GOOD
                                                                : STYLE_PLAIN;
        add_point(series, (Point){percent(comparison->ratio.ratio), 0,
                                  percent(comparison->ratio.low), percent(comparison->ratio.high)});
    }
}

void plot_curve(Report *report, const Curve *curve)
{
    const Finding *first = AT(curve->findings, 0);
    Scale scale = scale_of(report, first);
    Plot *values =
        add_plot(report, PLOT_LINES, "Values, with the 95% interval of each mean as a band",
                 curve->parameter, scale.label);
    Plot *changes = first->comparisons->len
                        ? add_plot(report, PLOT_LINES, "Changes, with their 95% intervals as bands",
                                   curve->parameter, "change (%)")
                        : NULL;
    EACH (const Finding, finding, curve->findings)
        list_add(values->ticks, curve_value(curve, finding));
    if (changes)
        changes->ticks = values->ticks;
    EACH (const Measurement, named, first->measurements) {
        PlotSeries *value = add_series(report, values, named->name, NULL);
        PlotSeries *change = changes && finding_comparison(first, named->name, NULL)
                                 ? add_series(report, changes, named->name, NULL)
                                 : NULL;
        EACH (const Finding, finding, curve->findings) {
            const Measurement *measurement = FIND(finding->measurements, name, named->name);
            const Comparison *comparison =
                change ? finding_comparison(finding, named->name, NULL) : NULL;
            if (measurement)
                add_point(value, (Point){finding_index, scale.factor * measurement->level,
                                         scale.factor * measurement->low,
                                         scale.factor * measurement->high});
            if (comparison)
                add_point(change,
                          (Point){finding_index, percent(comparison->ratio.ratio),
                                  percent(comparison->ratio.low), percent(comparison->ratio.high)});
        }
    }
}

/* Where there are too many, each stretch of runs is shown by its least and greatest value. */
static void add_samples(PlotSeries *series, const CellData *cell, const Column *column,
                        double factor, guint most)
{
    guint count = column->values->len, stretch = count <= most ? 1 : 2 * count / most + 1;
    for (guint start = 0; start < count; start += stretch) {
        double least = NAN, greatest = NAN;
        for (guint i = start; i < MIN(count, start + stretch); i++) {
            bool counts = !cell->rows || ROW(cell, i).kind == ROUND_MEASURE;
            least = counts ? fmin(least, VALUE(column, i)) : least;
            greatest = counts ? fmax(greatest, VALUE(column, i)) : greatest;
        }
        add_point(series, (Point){start + 1, factor * least, NAN, NAN});
        if (greatest > least)
            add_point(series, (Point){start + 1, factor * greatest, NAN, NAN});
    }
}

static void plot_samples(Report *report, const Finding *finding)
{
    if (AT(finding->measurements, 0)->column->values->len < 2)
        return;
    Scale scale = scale_of(report, finding);
    Plot *plot =
        add_plot(report, PLOT_DOTS,
                 arena_printf(report->arena, "Samples of %s in run order", finding->cell->label),
                 finding->cell->rows ? "round" : "run", scale.label);
    EACH (const Measurement, measurement, finding->measurements)
        add_samples(add_series(report, plot, measurement->name, NULL), finding->cell,
                    measurement->column, scale.factor,
                    MAX(2, MOST_DOTS / finding->measurements->len));
}

static void plot_layouts(Report *report, const Finding *finding)
{
    Plot *plot = NULL;
    EACH (const Comparison, comparison, finding->comparisons) {
        if (comparison->paired.layouts < 2)
            continue;
        if (!plot)
            plot = add_plot(
                report, PLOT_ROWS,
                arena_printf(report->arena,
                             "Spread between layouts on %s: a mark for each, noise included",
                             finding->cell->label),
                change_label(report, finding->cell), NULL);
        PlotSeries *series = add_row(report, plot, comparison);
        g_autoptr(GArray) units = pair_units(comparison_pair(comparison), ROUND_MEASURE);
        for (guint i = 0; i < MIN(units->len, MOST_DOTS / finding->comparisons->len); i++)
            add_point(series, (Point){percent(exp(DOUBLES(units)[i])), 0, NAN, NAN});
    }
}

static void plot_size(Report *report)
{
    const Analysis *analysis = report->analysis;
    const VariantResult *baseline = FIND(analysis->variants, name, analysis->baseline);
    const Finding *finding = analysis->curves->len
                                 ? curve_peak(AT(analysis->curves, 0), analysis->baseline)
                             : analysis->findings->len ? AT(analysis->findings, 0)
                                                       : NULL;
    if (!baseline || isnan(baseline->text_bytes) || !finding || !finding->comparisons->len)
        return;
    Plot *plot = add_plot(
        report, PLOT_DOTS,
        arena_printf(report->arena, "Speed against code size: %s",
                     analysis->overalls->len ? "the geometric mean" : finding->cell->label),
        "code size (kB)",
        analysis->overalls->len
            ? "change (%)"
            : arena_printf(report->arena, "change in %s (%%)", finding->cell->metric));
    EACH (const VariantResult, variant, analysis->variants) {
        const Comparison *comparison =
            finding_comparison(finding, variant->name, analysis->baseline);
        Ratio ratio = comparison && !analysis->overalls->len
                          ? comparison->ratio
                          : (Ratio){variant == baseline ? 1 : (double)NAN, NAN, NAN, NAN};
        EACH (const Overall, overall, analysis->overalls)
            if (g_str_equal(overall->variant, variant->name) &&
                g_str_equal(overall->baseline, analysis->baseline))
                ratio = overall->mean;
        if (!isnan(ratio.ratio))
            add_point(add_series(report, plot, variant->name, NULL),
                      (Point){variant->text_bytes / 1000, percent(ratio.ratio), percent(ratio.low),
                              percent(ratio.high)});
    }
}

static bool has_moved(const Finding *finding)
{
    EACH (const Comparison, comparison, finding->comparisons)
        if (comparison_has_moved(comparison))
            return true;
    return false;
}

void compose_plots(Report *report)
{
    report->plots = MIN(report->plots, MOST_PLOTS / 2);
    guint heading = report->blocks->len;
    report_add(report, BLOCK_PLOT, "The data");
    plot_size(report);
    EACH (const Finding, finding, report->analysis->findings) {
        if (report->plots >= MOST_PLOTS)
            break;
        if (is_in_suite(report->analysis, finding) && !has_moved(finding))
            continue;
        plot_samples(report, finding);
        plot_layouts(report, finding);
    }
    if (report->blocks->len == heading + 1)
        list_remove_at(report->blocks, heading);
}
