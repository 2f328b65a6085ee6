/* The columns that all tables of comparisons have in common. */
#pragma once

#include "report/report.h"

/* What the comparison tables of one report share. */
typedef struct {
    bool several_baselines, any_training;
} Columns;

/* The change that the end of a bar stands for. */
double bar_reach(const FindingList *findings);
Label format_level(const Finding *finding, const Measurement *measurement, bool with_unit);
void add_comparison_headings(Report *report, Block *table, Columns columns);
/* `comparison` is NULL for a baseline. */
void add_comparison_items(Report *report, Block *table, Columns columns, const Finding *finding,
                          const char *name, const Comparison *comparison, double reach);
/* The lines under a table on the luck of layouts and of starts. */
void add_luck(Report *report, const FindingList *findings);

/* The lines on what would look like a contradiction in it. `shown` is NULL if all have a row. */
void add_footnotes(Report *report, const FindingList *findings, const ComparisonList *shown);
/* For sorting comparisons: what moved, then the unclear, then the same, each largest first. */
int by_interest(const void *a, const void *b);

/* So many are shown in full, whatever their verdicts. */
enum { FEW_CASES = 5 };
/* Whether it is a row of a suite's table, and has none of its own. */
bool is_in_suite(const Analysis *analysis, const Finding *finding);
