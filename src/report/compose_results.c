#include "report/comparison_rows.h"
#include "report/parts.h"

#include "analysis/curves.h"
#include "base/text.h"

#include <math.h>

#define NOTABLE_MEMORY_CHANGE 0.05

static void add_heading(Report *report, const char *label, const CellData *cell)
{
    g_autofree char *metric = describe_metric(cell);
    report_add(report, BLOCK_HEADING, "%s: %s", label, metric);
}

static void add_summary_table(Report *report, const Finding *finding)
{
    static const char *const headings[] = {"mean", "SD", "least", "most", "runs"};
    Block *table = report_add_table(report);
    table_add_heading(report, table, "variant", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add_heading(report, table, headings[i], ALIGN_RIGHT);
    EACH (const Measurement, measurement, finding->measurements) {
        Summary summary = measurement->summary;
        const double values[] = {summary.mean, summary.sd, summary.min, summary.max};
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", report_name(report, measurement->name));
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            table_add(report, table, TONE_PLAIN, "%s",
                      isnan(values[i])
                          ? ""
                          : format_value(values[i], summary.mean, finding->cell->unit).text);
        table_add(report, table, TONE_PLAIN, "%zu", summary.n);
    }
}

static double rank_of(const Finding *finding, const Measurement *measurement)
{
    return measurement->level * (finding->cell->higher_is_better ? 1 : -1);
}

/* The baseline, and then from the best to the worst. */
static int by_rank(const void *a, const void *b, void *data)
{
    const Finding *finding = data;
    const Measurement *sides[] = {*(Measurement *const *)a, *(Measurement *const *)b};
    const Comparison *left = finding_comparison(finding, sides[0]->name, NULL),
                     *right = finding_comparison(finding, sides[1]->name, NULL);
    if (!left || !right)
        return !!left - !!right;
    bool alike = left->baseline == right->baseline;
    double first = alike ? comparison_gain(left) : rank_of(finding, sides[0]),
           second = alike ? comparison_gain(right) : rank_of(finding, sides[1]);
    return (second > first) - (second < first);
}

static void add_finding(Report *report, Finding *finding, Columns columns)
{
    g_autofree char *subject = cell_subject(finding->cell),
                    *label = params_label(subject, finding->cell->params);
    add_heading(report, label, finding->cell);
    if (!finding->comparisons->len) {
        add_summary_table(report, finding);
        return;
    }
    g_autoptr(FindingList) alone = list_new();
    list_add(alone, finding);
    double reach = bar_reach(alone);
    Block *table = report_add_table(report);
    table_add_heading(report, table, "variant", ALIGN_LEFT);
    table_add_heading(report, table, "value", ALIGN_RIGHT);
    add_comparison_headings(report, table, columns);
    g_autoptr(MeasurementList) ranked = list_new();
    g_autoptr(ComparisonList) rows = list_new();
    list_extend(ranked, finding->measurements);
    list_sort_with(ranked, by_rank, finding);
    EACH (const Measurement, measurement, ranked) {
        g_autoptr(ComparisonList) own = list_new();
        EACH (Comparison, comparison, finding->comparisons)
            if (comparison->variant == measurement)
                list_add(own, comparison);
        list_extend(rows, own);
        for (guint i = 0; i < MAX(own->len, 1); i++) {
            table_start_row(report, table);
            table_add(report, table, TONE_PLAIN, "%s", report_name(report, measurement->name));
            table_add(report, table, TONE_PLAIN, "%s",
                      format_level(finding, measurement, true).text);
            add_comparison_items(report, table, columns, finding, measurement->name,
                                 own->len ? AT(own, i) : NULL, reach);
        }
    }
    add_footnotes(report, alone, NULL);
    add_luck(report, alone);
    plot_changes(report, rows);
}

static const Comparison *most_interesting(const Finding *finding)
{
    const Comparison *top = NULL;
    EACH (const Comparison, comparison, finding->comparisons)
        top = !top || by_interest(&comparison, &top) < 0 ? comparison : top;
    return top;
}

static int by_most_interesting(const void *a, const void *b)
{
    const Comparison *left = most_interesting(*(Finding *const *)a),
                     *right = most_interesting(*(Finding *const *)b);
    return left && right ? by_interest(&left, &right) : !left - !right;
}

/* A table for each. Many are ranked, and those in which all is the same get one line together. */
static void add_findings(Report *report, Columns columns)
{
    enum { MOST_NAMED = 20 };
    g_autoptr(FindingList) findings = list_new();
    g_autoptr(Strings) same = list_new();
    EACH (Finding, finding, report->analysis->findings)
        if (!finding->on_curve && !is_in_suite(report->analysis, finding))
            list_add(findings, finding);
    bool many = findings->len > FEW_CASES;
    if (many)
        list_sort(findings, by_most_interesting);
    EACH (Finding, finding, findings) {
        const Comparison *top = most_interesting(finding);
        if (many && top && top->verdict == VERDICT_SAME)
            list_add(same, finding->cell->label);
        else
            add_finding(report, finding, columns);
    }
    if (!same->len)
        return;
    report_add(report, BLOCK_HEADING, "The same, to within %g%%",
               100 * report->analysis->dataset->settings.margin);
    report_add(report, BLOCK_TEXT, "%s.",
               arena_take_text(report->arena, strings_join_some(same, MOST_NAMED)));
}

/* A table with a column for each variant that works. */
static Block *start_grid(Report *report, const char *corner, const VariantResultList *variants)
{
    Block *table = report_add_table(report);
    table_add_heading(report, table, corner, ALIGN_LEFT);
    EACH (const VariantResult, variant, variants)
        table_add_heading(report, table, report_name(report, variant->name), ALIGN_RIGHT);
    return table;
}

static void add_grid_row(Report *report, Block *table, const char *label, const Finding *finding,
                         const VariantResultList *variants, bool with_values)
{
    table_start_row(report, table);
    table_add(report, table, TONE_PLAIN, "%s", label);
    EACH (const VariantResult, variant, variants) {
        const Measurement *measurement = FIND(finding->measurements, name, variant->name);
        const Comparison *comparison = finding_comparison(finding, variant->name, NULL);
        bool valued = measurement && (with_values || !comparison);
        table_add(report, table, comparison ? verdict_tone(comparison->verdict) : TONE_PLAIN,
                  "%s%s%s%s", valued ? format_level(finding, measurement, false).text : "",
                  valued && comparison ? " " : "",
                  comparison ? format_change(comparison->ratio.ratio).text : "",
                  !comparison || (isnan(comparison->ratio.p) && !finding->cell->series) ? ""
                  : comparison->verdict == VERDICT_UNCLEAR                              ? "?"
                                                                                        : " ");
    }
}

/* Once, under the first grid that has any. */
static void explain_marks(Report *report, const Block *table)
{
    static const char legend[] = "A change with '?' is unclear.";
    bool any = false;
    EACH (const ItemList, row, table->rows)
        EACH (const Item, item, row)
            any |= g_str_has_suffix(item->text, "%?");
    if (any && !FIND(report->blocks, text, legend))
        report_add(report, BLOCK_TEXT, "%s", legend);
}

static void add_peaks(Report *report, Block *table, const Curve *curve,
                      const VariantResultList *variants)
{
    table_start_row(report, table);
    table_add(report, table, TONE_PLAIN, "peak");
    EACH (const VariantResult, variant, variants) {
        const Finding *peak = curve_peak(curve, variant->name);
        table_add(
            report, table, TONE_PLAIN, "%s%s%s",
            peak ? format_level(peak, FIND(peak->measurements, name, variant->name), false).text
                 : "",
            peak ? " at " : "", peak ? curve_value(curve, peak) : "");
    }
}

/* The grid has all the values, so here the same can be left out. */
static void add_curve_intervals(Report *report, const Curve *curve,
                                const VariantResultList *variants, Columns columns)
{
    Block *table = NULL;
    double reach = bar_reach(curve->findings);
    guint same = 0, all = 0;
    EACH (const Finding, finding, curve->findings)
        all += finding->comparisons->len;
    EACH (const VariantResult, variant, variants) {
        EACH (const Finding, finding, curve->findings) {
            EACH (const Comparison, comparison, finding->comparisons) {
                bool folded = all > FEW_CASES && comparison->verdict == VERDICT_SAME;
                same += folded && comparison->variant->name == variant->name;
                if (folded || comparison->variant->name != variant->name)
                    continue;
                if (!table) {
                    table = report_start_table(report, "variant", NULL);
                    table_add_heading(report, table, curve->parameter, ALIGN_RIGHT);
                    add_comparison_headings(report, table, columns);
                }
                table_start_row(report, table);
                table_add(report, table, TONE_PLAIN, "%s", report_name(report, variant->name));
                table_add(report, table, TONE_PLAIN, "%s", curve_value(curve, finding));
                add_comparison_items(report, table, columns, finding, variant->name, comparison,
                                     reach);
            }
        }
    }
    if (same)
        report_add(report, BLOCK_TEXT, "%s %u comparison%s the same.",
                   same < all ? "The other" : "All", same, same == 1 ? " is" : "s are");
}

static void add_curve(Report *report, const Curve *curve, const VariantResultList *variants,
                      Columns columns)
{
    const CellData *first = AT(curve->findings, 0)->cell;
    add_heading(report,
                *first->unit && !g_str_equal(first->unit, "s")
                    ? arena_printf(report->arena, "%s, in %s", curve->title, first->unit)
                    : curve->title,
                first);
    Block *table = start_grid(report, curve->parameter, variants);
    bool any_interval = false;
    EACH (const Finding, finding, curve->findings) {
        add_grid_row(report, table, curve_value(curve, finding), finding, variants, true);
        EACH (const Comparison, comparison, finding->comparisons)
            any_interval |= isfinite(comparison->ratio.low);
    }
    add_peaks(report, table, curve, variants);
    explain_marks(report, table);
    plot_curve(report, curve);
    if (any_interval)
        add_curve_intervals(report, curve, variants, columns);
    add_footnotes(report, curve->findings, NULL);
    add_luck(report, curve->findings);
}

static int by_mean(const void *a, const void *b)
{
    const Overall *left = *(const Overall *const *)a, *right = *(const Overall *const *)b;
    return ((left->mean.ratio > right->mean.ratio) - (left->mean.ratio < right->mean.ratio)) *
           (left->higher_is_better ? -1 : 1);
}

static void add_overalls(Report *report, Columns columns)
{
    const OverallList *overalls = report->analysis->overalls;
    if (!overalls->len)
        return;
    const Overall *first = AT(overalls, 0);
    report_add(report, BLOCK_HEADING, "Geometric mean of %d %s: %s is better", first->count,
               is_in_suite(report->analysis, AT(report->analysis->findings, 0)) ? "benchmarks"
                                                                                : "workloads",
               first->higher_is_better ? "higher" : "lower");
    Block *table = report_add_table(report);
    table_add_heading(report, table, "variant", ALIGN_LEFT);
    if (columns.several_baselines)
        table_add_heading(report, table, "against", ALIGN_LEFT);
    table_add_heading(report, table, "change", ALIGN_RIGHT);
    table_add_heading(report, table, "95% interval", ALIGN_RIGHT);
    table_add_heading(report, table, "worst case", ALIGN_LEFT);
    g_autoptr(OverallList) ranked = list_new();
    list_extend(ranked, overalls);
    list_sort(ranked, by_mean);
    EACH (const Overall, overall, ranked) {
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", report_name(report, overall->variant));
        if (columns.several_baselines)
            table_add(report, table, TONE_PLAIN, "%s", report_name(report, overall->baseline));
        table_add(report, table, TONE_PLAIN, "%s", format_change(overall->mean.ratio).text);
        table_add(report, table, TONE_PLAIN, "%s", format_interval(overall->mean).text);
        table_add(report, table, verdict_tone(overall->worst->verdict), "%s on %s",
                  format_change(overall->worst->ratio.ratio).text, overall->worst->cell->label);
    }
}

static void add_carry_over(Report *report, const VariantResultList *variants)
{
    g_autoptr(VariantResultList) trained = list_new();
    g_autoptr(Strings) trainings = strings_new(), distinct = strings_new();
    EACH (VariantResult, variant, variants) {
        if (!variant->trained_on->len)
            continue;
        list_add(trained, variant);
        list_add(trainings, strings_join(variant->trained_on, ", "));
        strings_include(distinct, AT(trainings, trainings->len - 1));
    }
    if (distinct->len < 2)
        return;
    report_add(report, BLOCK_HEADING, "Does PGO carry over to workloads that were not profiled?");
    Block *table = start_grid(report, "variant", trained);
    table_start_row(report, table);
    table_add(report, table, TONE_FAINT, "profiled on");
    EACH (const char, training, trainings)
        table_add(report, table, TONE_FAINT, "%s", training);
    EACH (const Finding, finding, report->analysis->findings)
        if (!is_in_suite(report->analysis, finding))
            add_grid_row(report, table, finding->cell->label, finding, trained, false);
    explain_marks(report, table);
}

typedef struct {
    MetricId metric;
    bool of_services; /* of those that are reported apart */
    const char *title;
} Unjudged;

static bool is_worth_showing(const Finding *finding, const Unjudged *kind)
{
    MetricId metric = kind->metric;
    bool shown = metric != METRIC_PEAK_MEMORY || !finding->comparisons->len;
    EACH (const Comparison, comparison, finding->comparisons)
        shown |= comparison_has_moved(comparison) &&
                 fabs(comparison_gain(comparison)) > NOTABLE_MEMORY_CHANGE &&
                 comparison->baseline->level > 1e7;
    const CellData *cell = finding->cell;
    return shown && !cell->case_name && kind->of_services == (cell->service != NULL) &&
           (metric == METRIC_OWN ? cell->series && cell->id == METRIC_OWN
                                 : g_str_equal(cell->metric, metric_info[metric].name) &&
                                       !(cell->series && cell->id == METRIC_OWN));
}

static const Unjudged unjudged[] = {
    {METRIC_OWN, false, "The workload's own metric"},
    {METRIC_SERVER_CPU_PER_OPERATION, false, "The server's CPU time for each operation"},
    {METRIC_SERVER_CPU_PER_OPERATION, true, "The other services' CPU time for each operation"},
    {METRIC_LATENCY, false, "Latency"},
    {METRIC_P99, false, "Latency at p99"},
    {METRIC_PEAK_MEMORY, false, "Peak memory"},
    {METRIC_PEAK_MEMORY, true, "The other services' peak memory"},
};

bool is_shown_unjudged(const Finding *finding)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unjudged); i++)
        if (is_worth_showing(finding, &unjudged[i]))
            return true;
    return false;
}

static void add_secondary(Report *report, const Unjudged *kind, const VariantResultList *variants)
{
    Block *table = NULL;
    EACH (const Finding, finding, report->analysis->secondary) {
        if (!is_worth_showing(finding, kind))
            continue;
        if (!table) {
            report_add(report, BLOCK_HEADING, "%s, which is not judged", kind->title);
            table = start_grid(report, "workload", variants);
        }
        const CellData *cell = finding->cell;
        add_grid_row(report, table,
                     kind->metric != METRIC_OWN
                         ? cell->label
                         : arena_printf(report->arena, "%s: %s", cell->label, cell->metric),
                     finding, variants, false);
    }
    if (table)
        explain_marks(report, table);
}

void compose_results(Report *report)
{
    const Analysis *analysis = report->analysis;
    g_autoptr(VariantResultList) working = list_new();
    Columns columns = {0};
    EACH (VariantResult, variant, analysis->variants) {
        if (variant->error)
            continue;
        list_add(working, variant);
        /* The column is left out where it could only say yes. */
        for (guint i = 0; variant->trained_on->len && i < analysis->findings->len; i++)
            columns.any_training |=
                !strings_have(variant->trained_on, AT(analysis->findings, i)->cell->workload);
    }
    EACH (const Finding, finding, analysis->findings)
        EACH (const Comparison, comparison, finding->comparisons)
            columns.several_baselines |=
                !g_str_equal(comparison->baseline->name, analysis->baseline);
    compose_suites(report, columns);
    EACH (const Curve, curve, analysis->curves)
        add_curve(report, curve, working, columns);
    add_findings(report, columns);
    add_overalls(report, columns);
    add_carry_over(report, working);
    for (size_t i = 0; i < G_N_ELEMENTS(unjudged); i++)
        add_secondary(report, &unjudged[i], working);
}
