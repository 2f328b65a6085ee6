/* The parts of a report on measurements. */
#pragma once

#include "report/comparison_rows.h"

void compose_answer(Report *report);
/* Sentences on what failed, each after a full stop, and the last without its own. */
void append_gaps(const Report *report, GString *out);
void compose_results(Report *report);
/* Whether the report has a table with this finding, which is not judged. */
bool is_shown_unjudged(const Finding *finding);
void compose_suites(Report *report, Columns columns);
void compose_course(Report *report);
void compose_unclear(Report *report);
void compose_method(Report *report);
/* Those that belong to no table. */
void compose_plots(Report *report);

void plot_changes(Report *report, const ComparisonList *comparisons);
void plot_suite(Report *report, const ComparisonList *comparisons);
void plot_curve(Report *report, const Curve *curve);

/* A sentence on a fork point, or on revisions that have diverged, if there is one to say. */
void append_lineage(const Report *report, GString *out);
