#include "report/explanation_parts.h"

#include "base/files.h"

const char *report_place(Report *report, const char *file, int line, bool whole_path)
{
    return file ? arena_printf(report->arena, "%s:%d", whole_path ? file : path_name(file), line)
                : "";
}

Block *start_pair_table(Report *report, const Explanation *explanation, const char *corner)
{
    Block *table = report_start_table(report, corner, NULL);
    for (int side = explanation->alone; side < SIDES; side++)
        table_add_heading(report, table, explanation->names[side], ALIGN_RIGHT);
    if (!explanation->alone)
        table_add_heading(report, table, "change", ALIGN_RIGHT);
    return table;
}

const char *function_label(Report *report, const Explanation *explanation,
                           const FunctionChange *change)
{
    const Function *function = change->function;
    EACH (const FunctionChange, other, explanation->functions)
        if (other != change && function->file && g_str_equal(other->function->name, function->name))
            return arena_printf(report->arena, "%s (%s)", function->name,
                                report_place(report, function->file, function->line, false));
    return function->name;
}
