/* One table for a whole suite: what moved, largest first, and a count of the rest. */
#include "report/parts.h"

#include "base/text.h"

#include <math.h>

typedef struct {
    const char *title;
    FindingList *findings;
} Suite;
DEFINE_LIST(SuiteList, Suite)

static const char *name_of(Report *report, const CellData *cell)
{
    return cell->series
               ? cell->case_name
               : arena_take_text(report->arena, params_label(cell->case_name, cell->params));
}

/* In text, long names take the place of the values, so that a verdict stays beside its name in 80
 * columns.
 */
static int count_value_columns(Report *report, const ComparisonList *shown, bool with_variants)
{
    enum { ROOM = 41, VALUE_WIDTH = 10 };
    int widest = 0;
    EACH (const Comparison, comparison, shown)
        widest =
            MAX(widest,
                text_width(name_of(report, comparison->cell)) +
                    (with_variants ? 2 + text_width(report_name(report, comparison->variant->name))
                                   : 0));
    return CLAMP((ROOM - widest) / VALUE_WIDTH, 0, 2);
}

static Block *add_table(Report *report, const Suite *suite, const ComparisonList *shown,
                        Columns columns)
{
    bool several = false;
    g_autoptr(GHashTable) findings = g_hash_table_new(NULL, NULL);
    g_autoptr(FindingList) scaled = list_new();
    EACH (Finding, finding, suite->findings)
        table_put(findings, finding->cell, finding);
    EACH (const Comparison, comparison, shown)
        list_add(scaled, g_hash_table_lookup(findings, comparison->cell));
    EACH (const Finding, finding, suite->findings)
        EACH (const Comparison, comparison, finding->comparisons)
            several |= comparison->variant->name != AT(shown, 0)->variant->name ||
                       comparison->baseline->name != AT(shown, 0)->baseline->name;
    int values = count_value_columns(report, shown, several);
    const char *const headings[] = {
        columns.several_baselines ? "from" : report_name(report, AT(shown, 0)->baseline->name),
        several ? "value" : report_name(report, AT(shown, 0)->variant->name)};
    Block *table = report_add_table(report);
    table_add_heading(report, table, "benchmark", ALIGN_LEFT);
    if (several)
        table_add_heading(report, table, "variant", ALIGN_LEFT);
    ItemList *top = AT(table->rows, 0);
    for (int i = 0; i < 2; i++) {
        table_add_heading(report, table, headings[i], ALIGN_RIGHT);
        AT(top, top->len - 1)->spare = i >= values;
    }
    add_comparison_headings(report, table, columns);
    double reach = bar_reach(scaled);
    EACH (const Comparison, comparison, shown) {
        const Finding *finding = AT(scaled, comparison_index);
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", name_of(report, comparison->cell));
        if (several)
            table_add(report, table, TONE_PLAIN, "%s",
                      report_name(report, comparison->variant->name));
        for (int i = 0; i < 2; i++)
            table_add(
                report, table, TONE_PLAIN, "%s",
                format_level(finding, i ? comparison->variant : comparison->baseline, true).text);
        add_comparison_items(report, table, columns, finding, comparison->variant->name, comparison,
                             reach);
    }
    return table;
}

static void add_counts(Report *report, const ComparisonList *all, guint shown)
{
    guint counts[VERDICT_WORSE + 1] = {0};
    EACH (const Comparison, comparison, all)
        counts[comparison->verdict]++;
    const CellData *cell = AT(all, 0)->cell;
    g_autoptr(Strings) parts = strings_new();
    for (int verdict = VERDICT_WORSE; verdict >= 0; verdict--)
        if (counts[verdict])
            strings_addf(parts, "%u %s%s", counts[verdict], verdict == VERDICT_SAME ? "the " : "",
                         metric_verdict_word(cell->unit, cell->higher_is_better, (Verdict)verdict));
    report_add(report, BLOCK_TEXT, "Of %u comparison%s: %s.%s", all->len, plural(all->len),
               arena_take_text(report->arena, strings_join(parts, ", ")),
               shown && shown < all->len ? " The table has those that moved, largest first." : "");
}

static void add_values(Report *report, const Suite *suite)
{
    Block *table =
        report_start_table(report, "benchmark", "variant", ">mean", ">SD", ">runs", NULL);
    EACH (const Finding, finding, suite->findings) {
        EACH (const Measurement, measurement, finding->measurements) {
            Summary summary = measurement->summary;
            const char *unit = finding->cell->unit;
            table_start_row(report, table);
            table_add(report, table, TONE_PLAIN, "%s", name_of(report, finding->cell));
            table_add(report, table, TONE_PLAIN, "%s", report_name(report, measurement->name));
            table_add(report, table, TONE_PLAIN, "%s",
                      format_value(summary.mean, summary.mean, unit).text);
            table_add(report, table, TONE_PLAIN, "%s",
                      isnan(summary.sd) ? "" : format_value(summary.sd, summary.mean, unit).text);
            table_add(report, table, TONE_PLAIN, "%zu", summary.n);
        }
    }
}

static void add_suite(Report *report, const Suite *suite, Columns columns)
{
    report_add(report, BLOCK_HEADING, "%s", suite->title);
    g_autoptr(ComparisonList) all = list_new(), shown = list_new(), rest = list_new();
    bool any_interval = false;
    EACH (const Finding, finding, suite->findings)
        list_extend(all, finding->comparisons);
    if (!all->len) {
        add_values(report, suite);
        return;
    }
    list_sort(all, by_interest);
    EACH (const Comparison, comparison, all)
        any_interval |= !isnan(comparison->ratio.p);
    /* Single values give no verdicts, and their changes are then all that there is to see. */
    EACH (Comparison, comparison, all)
        list_add(comparison_has_moved(comparison) || all->len <= FEW_CASES || !any_interval ? shown
                                                                                            : rest,
                 comparison);
    if (shown->len)
        add_table(report, suite, shown, columns);
    add_footnotes(report, suite->findings, shown);
    add_counts(report, all, shown->len);
    if (rest->len)
        add_table(report, suite, rest, columns)->fold =
            "The unclear and the same (* excludes zero, but may do so by chance)";
    add_luck(report, suite->findings);
    plot_suite(report, all);
}

void compose_suites(Report *report, Columns columns)
{
    Arena *arena = report->arena;
    SuiteList *suites = arena_list(arena);
    EACH (Finding, finding, report->analysis->findings) {
        const CellData *cell = finding->cell;
        if (!is_in_suite(report->analysis, finding))
            continue;
        g_autofree char *label = cell->series ? params_label(cell->workload, cell->params)
                                              : g_strdup("Benchmarks"),
                        *metric = describe_metric(cell),
                        *title = g_strconcat(label, ": ", metric, NULL);
        Suite *suite = FIND(suites, title, title);
        if (!suite) {
            list_add(suites, suite = arena_make(arena, Suite));
            *suite = (Suite){arena_text(arena, title), arena_list(arena)};
        }
        list_add(suite->findings, finding);
    }
    EACH (const Suite, suite, suites)
        add_suite(report, suite, columns);
}
