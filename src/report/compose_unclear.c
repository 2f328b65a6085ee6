/* For what is unclear: what is ruled out all the same, and how to settle the rest. */
#include "report/parts.h"

#include "report/phrases.h"

#include <math.h>

static void add_ruled_out(Report *report, const Comparison *comparison)
{
    Arena *arena = report->arena;
    const Analysis *analysis = report->analysis;
    bool higher = comparison->cell->higher_is_better,
         usual = g_str_equal(comparison->baseline->name, analysis->baseline);
    const char *subject = arena_printf(
        arena, "%s%s%s%s%s", report_name(report, comparison->variant->name),
        usual ? "" : " against ", usual ? "" : report_name(report, comparison->baseline->name),
        analysis->findings->len > 1 ? " on " : "",
        analysis->findings->len > 1 ? comparison->cell->label : "");
    double worst = higher ? comparison->ratio.low : comparison->ratio.high,
           best = higher ? comparison->ratio.high : comparison->ratio.low;
    bool gains = comparison_gain(comparison) > 0;
    if (!isfinite(worst) || !isfinite(best))
        report_add(report, BLOCK_NOTE, "%s: nothing is ruled out yet.", subject);
    else if ((worst - 1) * (best - 1) <= 0)
        report_add(report, BLOCK_NOTE,
                   "%s: it loses at most %s and gains at most %s; more is ruled out.", subject,
                   phrase_size(report, worst), phrase_size(report, best));
    else
        report_add(report, BLOCK_NOTE, "%s: %s a %s of %s to %s%s%s.", subject,
                   comparison->verdict == VERDICT_UNCLEAR ? "it looks like" : "it is",
                   gains ? "gain" : "loss", phrase_size(report, gains ? worst : best),
                   phrase_size(report, gains ? best : worst),
                   comparison->verdict == VERDICT_UNCLEAR
                       ? ", but "
                       : ", which may lie on either side of the limit",
                   comparison->verdict == VERDICT_UNCLEAR ? phrase_chance(report, comparison) : "");
}

void compose_unclear(Report *report)
{
    const Settling *settling = &report->analysis->settling;
    if (!settling->advice)
        return;
    report_add(report, BLOCK_HEADING, "What is unclear");
    for (guint i = 0; i < MIN(settling->open->len, FEW_CASES); i++)
        add_ruled_out(report, AT(settling->open, i));
    if (settling->open->len > FEW_CASES)
        report_add(report, BLOCK_NOTE, "And %u more, which could hide no larger loss than these.",
                   settling->open->len - FEW_CASES);
    if (settling->left_out)
        report_add(report, BLOCK_NOTE, "%s", settling->left_out);
    report_add(report, BLOCK_TEXT, "%s", settling->advice);
    if (settling->command)
        report_add(report, BLOCK_COMMAND, "%s", settling->command);
}
