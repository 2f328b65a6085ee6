#include "report/comparison_rows.h"

#include "analysis/luck.h"
#include "report/phrases.h"

#include <math.h>

enum { BAR_WIDTH = 9 };

double bar_reach(const FindingList *findings)
{
    double reach = 0.01;
    EACH (const Finding, finding, findings)
        EACH (const Comparison, comparison, finding->comparisons)
            reach = fmax(reach, fmax(fabs(comparison->ratio.ratio - 1),
                                     fmin(fmax(fabs(comparison->ratio.low - 1),
                                               fabs(comparison->ratio.high - 1)),
                                          2 * fabs(comparison->ratio.ratio - 1) + 0.05)));
    return reach;
}

static int bar_position(double ratio, double reach)
{
    return (int)lround((CLAMP((ratio - 1) / reach, -1, 1) + 1) * (BAR_WIDTH - 1) / 2);
}

/* As in " -o-|    ", where | is no change. */
static Label draw_bar(Ratio ratio, double reach)
{
    Label bar = {""};
    memset(bar.text, ' ', BAR_WIDTH);
    if (isfinite(ratio.low) && isfinite(ratio.high) && isfinite(reach))
        for (int i = bar_position(ratio.low, reach); i <= bar_position(ratio.high, reach); i++)
            bar.text[i] = '-';
    bar.text[BAR_WIDTH / 2] = '|';
    if (isfinite(ratio.ratio) && isfinite(reach))
        bar.text[bar_position(ratio.ratio, reach)] = 'o';
    return bar;
}

Label format_level(const Finding *finding, const Measurement *measurement, bool with_unit)
{
    const Measurement *first = AT(finding->measurements, 0);
    const char *unit = finding->cell->unit;
    bool scaled = g_str_equal(unit, "s") || g_str_equal(unit, "B");
    return format_value(measurement->level,
                        fmin(fabs(first->level), 100 * fabs(measurement->level)),
                        with_unit || scaled ? unit : "");
}

void add_comparison_headings(Report *report, Block *table, Columns columns)
{
    if (columns.several_baselines)
        table_add_heading(report, table, "against", ALIGN_LEFT);
    table_add_heading(report, table, "change", ALIGN_RIGHT);
    table_add_heading(report, table, "95% interval", ALIGN_RIGHT);
    table_add_heading(report, table, "", ALIGN_BAR);
    table_add_heading(report, table, "verdict", ALIGN_LEFT);
    if (columns.any_training)
        table_add_heading(report, table, "profiled", ALIGN_LEFT);
}

void add_comparison_items(Report *report, Block *table, Columns columns, const Finding *finding,
                          const char *name, const Comparison *comparison, double reach)
{
    const VariantResult *variant = FIND(report->analysis->variants, name, name);
    Tone tone = comparison ? verdict_tone(comparison->verdict) : TONE_FAINT;
    if (columns.several_baselines)
        table_add(report, table, TONE_PLAIN, "%s",
                  comparison ? report_name(report, comparison->baseline->name) : "");
    table_add(report, table, tone, "%s",
              comparison && isfinite(comparison->ratio.ratio)
                  ? format_change(comparison->ratio.ratio).text
                  : "");
    table_add(report, table, TONE_PLAIN, "%s",
              !comparison ? ""
              : isnan(comparison->ratio.p) && comparison->cell->series
                  ? (comparison->earned.doubt > DOUBT_FEW_UNITS ? "none" : "too few rounds")
                  : format_interval(comparison->ratio).text);
    table_add(report, table, tone, "%s", comparison ? draw_bar(comparison->ratio, reach).text : "");
    table_add(report, table, tone, "%s%s", comparison ? verdict_word(comparison) : "",
              comparison && comparison_may_be_chance(comparison) ? "*" : "");
    if (columns.any_training)
        table_add(report, table, TONE_PLAIN, "%s",
                  !variant->trained_on->len                                    ? ""
                  : strings_have(variant->trained_on, finding->cell->workload) ? "yes"
                                                                               : "no");
}

static void add_one_luck(Report *report, const FindingList *findings, bool of_starts)
{
    PooledLuck luck = luck_pool(findings, of_starts);
    if (!luck.comparisons)
        return;
    /* Two standard deviations hold 19 draws of 20. */
    const char *name = of_starts ? "Start" : "Layout",
               *deed = of_starts ? "restarting the same servers" : "linking the same code anew";
    double reach = 200 * luck.between_sd, blur = 200 * luck.within_sd;
    if (luck.is_clear)
        report_add(report, BLOCK_TEXT,
                   "%s luck: %s shifts a change by anything from -%.1f%% to +%.1f%%. The changes "
                   "here are averages over many %s.",
                   name, deed, reach, reach, of_starts ? "starts" : "links");
    else
        report_add(report, BLOCK_TEXT,
                   "%s luck: %s %s. Noise alone shifts a single %s by -%.1f%% to +%.1f%%, which "
                   "the intervals allow for.",
                   name, deed, luck.is_hinted ? "may have an effect" : "shows no effect",
                   luck.has_starts ? "server start" : "round", blur, blur);
}

void add_luck(Report *report, const FindingList *findings)
{
    add_one_luck(report, findings, false);
    add_one_luck(report, findings, true);
}

/* By the digits that are shown. */
static bool values_contradict(const Comparison *comparison, const Finding *finding)
{
    return (comparison->variant->level - comparison->baseline->level) *
                   (comparison->ratio.ratio - 1) <
               0 &&
           !g_str_equal(format_level(finding, comparison->variant, false).text,
                        format_level(finding, comparison->baseline, false).text);
}

void add_footnotes(Report *report, const FindingList *findings, const ComparisonList *shown)
{
    enum { MOST_NAMED = 3 };
    const Comparison *by_chance = NULL;
    g_autoptr(Strings) contrary = strings_new();
    g_autoptr(GHashTable) has_row = g_hash_table_new(NULL, NULL);
    for (guint i = 0; shown && i < shown->len; i++)
        table_put(has_row, AT(shown, i), NULL);
    EACH (const Finding, finding, findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            if (shown && !g_hash_table_contains(has_row, comparison))
                continue;
            by_chance = comparison_may_be_chance(comparison) ? comparison : by_chance;
            if (values_contradict(comparison, finding))
                strings_addf(contrary, "%s%s%s", report_name(report, comparison->variant->name),
                             findings->len > 1 ? " on " : "",
                             findings->len > 1 ? finding->cell->label : "");
        }
    }
    if (by_chance)
        report_add(report, BLOCK_TEXT, "* Its interval excludes zero, but %s.",
                   phrase_chance(report, by_chance));
    if (contrary->len)
        report_add(
            report, BLOCK_TEXT,
            "For %s, the values and the change point opposite ways. A value is a mean, which a few "
            "extreme runs can sway. "
            "The change compares the runs of each round, and leaves out the most extreme rounds.",
            arena_take_text(report->arena, strings_join_some(contrary, MOST_NAMED)));
}

int by_interest(const void *a, const void *b)
{
    const Comparison *left = *(Comparison *const *)a, *right = *(Comparison *const *)b;
    if (comparison_has_moved(left) != comparison_has_moved(right))
        return comparison_has_moved(right) - comparison_has_moved(left);
    if (!comparison_has_moved(left) && left->verdict != right->verdict)
        return left->verdict == VERDICT_SAME ? 1 : -1;
    double first = fabs(comparison_gain(left)), second = fabs(comparison_gain(right));
    return (second > first) - (second < first);
}

bool is_in_suite(const Analysis *analysis, const Finding *finding)
{
    return finding->cell->case_name && !finding->on_curve &&
           (finding->cell->series || analysis->findings->len > FEW_CASES);
}
