#include "report/phrases.h"

#include "base/text.h"

enum { LONGEST_NAME = 48 };

const char *phrase_name(const Report *report, const char *name)
{
    g_autofree char *printable = text_printable(name, -1);
    return arena_take_text(report->arena, text_shorten(printable, LONGEST_NAME));
}

static const char *phrase_interval(const Report *report, Ratio ratio)
{
    Label interval = format_interval(ratio);
    return *interval.text ? arena_printf(report->arena, " (95%% interval %s)", interval.text) : "";
}

const char *phrase_ratio(const Report *report, Ratio ratio)
{
    return arena_printf(report->arena, "%s%s", format_change(ratio.ratio).text,
                        phrase_interval(report, ratio));
}

const char *phrase_change(const Report *report, const Comparison *comparison, bool with_place)
{
    g_autofree char *metric =
        g_strdelimit(g_strdup(phrase_name(report, comparison->cell->metric)), "_", ' ');
    return arena_printf(report->arena, "%s %s%s%s%s", metric,
                        format_change(comparison->ratio.ratio).text, with_place ? " on " : "",
                        with_place ? phrase_name(report, comparison->cell->label) : "",
                        phrase_interval(report, comparison->ratio));
}

const char *phrase_size(const Report *report, double ratio)
{
    return arena_text(report->arena, format_change(ratio).text + 1);
}

const char *phrase_chance(const Report *report, const Comparison *comparison)
{
    guint tests = report->analysis->tests;
    int tries = comparison->cell->verdicts;
    const char *among = arena_join(
        report->arena, tests > 1 ? arena_printf(report->arena, "%u comparisons", tests) : NULL,
        " and ", tries > 1 ? arena_printf(report->arena, "%d tries", tries) : NULL);
    return among ? arena_printf(report->arena, "among %s, chance alone could give such an interval",
                                among)
                 : "it does so too narrowly to rule out chance";
}

const Comparison *find_worst_loss(const FindingList *findings, const char *variant)
{
    const Comparison *worst = NULL;
    EACH (const Finding, finding, findings)
        EACH (const Comparison, comparison, finding->comparisons)
            if (comparison->verdict == VERDICT_WORSE &&
                (!variant || g_str_equal(variant, comparison->variant->name)) &&
                (!worst || comparison_gain(comparison) < comparison_gain(worst)))
                worst = comparison;
    return worst;
}
