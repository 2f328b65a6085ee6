#include "report/gate.h"

#include "analysis/doubts.h"

enum { MOST_OFFENDERS = 5 };

static void add_outcome(Report *report, const Gate *gate)
{
    Arena *arena = report->arena;
    const char *limit = arena_printf(arena, "%g%%", 100 * gate->limit);
    guint count = gate->offenders->len;
    const Comparison *worst = count ? AT(gate->offenders, 0)->comparison : NULL;
    const char *where = !worst       ? NULL
                        : count == 1 ? arena_printf(arena, "on %s", worst->cell->label)
                                     : arena_printf(arena, "in %u comparisons", count);
    const char *failures = worst ? comparison_failures(arena, worst) : NULL;
    if (failures)
        report_add(report, BLOCK_ANSWER, "Gate failed: on %s, %s.", worst->cell->label, failures);
    else if (gate->status == GATE_FAILED)
        report_add(report, BLOCK_ANSWER, "Gate failed: a slowdown of more than %s was shown %s.",
                   limit, where);
    else if (gate->status == GATE_PASSED)
        report_add(report, BLOCK_ANSWER, "Gate passed: nothing is more than %s slower.", limit);
    else if (worst)
        report_add(report, BLOCK_ANSWER,
                   "Gate could not tell: a slowdown of more than %s was neither shown nor ruled "
                   "out %s%s%s.",
                   limit, where, gate->gap ? ", and " : "", gate->gap ? gate->gap : "");
    else
        report_add(report, BLOCK_ANSWER,
                   "Gate could not tell whether anything is more than %s slower, since %s.", limit,
                   gate->gap);
}

static void add_offenders(Report *report, const Gate *gate)
{
    Block *table = report_start_table(report, "workload", "variant", "metric", ">change",
                                      ">95% interval", NULL);
    for (guint i = 0; i < MIN(gate->offenders->len, MOST_OFFENDERS); i++) {
        const Offender *offender = AT(gate->offenders, i);
        const Comparison *comparison = offender->comparison;
        bool several = report->analyses->len > 1;
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s%s%s",
                  several ? offender->analysis->dataset->host : "", several ? ": " : "",
                  comparison->cell->label);
        table_add(report, table, TONE_PLAIN, "%s", report_name(report, comparison->variant->name));
        table_add(report, table, TONE_PLAIN, "%s", comparison->cell->metric);
        table_add(report, table, gate->status == GATE_FAILED ? TONE_BAD : TONE_PLAIN, "%s",
                  format_change(comparison->ratio.ratio).text);
        table_add(report, table, TONE_PLAIN, "%s", format_interval(comparison->ratio).text);
    }
    if (gate->offenders->len > MOST_OFFENDERS)
        report_add(report, BLOCK_TEXT, "These are the worst %d.", MOST_OFFENDERS);
}

void report_open_with_gate(Report *report, const Gate *gate)
{
    BlockList *rest = report->blocks;
    report->gate = gate;
    report->blocks = arena_list(report->arena);
    add_outcome(report, gate);
    if (gate->offenders->len)
        add_offenders(report, gate);
    list_extend(report->blocks, rest);
}
