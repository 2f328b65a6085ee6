/* How the values went over time, where that is why a verdict differs or is missing. */
#include "report/parts.h"

#include "analysis/long_runs.h"
#include "base/units.h"

enum { MOST_COURSES = 3 };

static bool moves_over_time(const Comparison *comparison)
{
    Earned earned = comparison->earned;
    return earned.basis == BASIS_LONG_START || earned.doubt == DOUBT_LONG_START ||
           earned.doubt == DOUBT_NOT_STEADY ||
           (earned.doubt == DOUBT_DRIFTS && comparison->verdict != VERDICT_SAME);
}

static void add_course(Report *report, const Comparison *comparison)
{
    Stretch stretches[STRETCHES];
    int count = pair_stretches(comparison_pair(comparison), stretches);
    g_autoptr(GArray) long_rows = pair_long_rows(comparison_pair(comparison), false);
    const CellData *cell = comparison->cell;
    report_add(report, BLOCK_HEADING, "%s over time: %s", cell->label, cell->metric);
    Block *table = report_start_table(
        report, long_rows->len ? ">under load for" : ">up to round",
        arena_printf(report->arena, ">%s", report_name(report, comparison->baseline->name)),
        arena_printf(report->arena, ">%s", report_name(report, comparison->variant->name)),
        ">change", NULL);
    for (const Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        table_start_row(report, table);
        if (long_rows->len)
            table_add(report, table, TONE_PLAIN, "%s", format_duration(stretch->until).text);
        else
            table_add(report, table, TONE_PLAIN, "%.0f", stretch->until);
        table_add(report, table, TONE_PLAIN, "%s",
                  format_value(stretch->baseline, stretches->baseline, cell->unit).text);
        table_add(report, table, TONE_PLAIN, "%s",
                  format_value(stretch->variant, stretches->baseline, cell->unit).text);
        table_add(report, table, TONE_PLAIN, "%s",
                  format_change(stretch->variant / stretch->baseline).text);
    }
}

void compose_course(Report *report)
{
    int shown = 0;
    EACH (const Finding, finding, report->analysis->findings)
        EACH (const Comparison, comparison, finding->comparisons)
            if (moves_over_time(comparison) && shown++ < MOST_COURSES)
                add_course(report, comparison);
}
