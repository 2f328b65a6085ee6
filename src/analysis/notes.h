/* What a reader must know beside the numbers. */
#pragma once

#include "analysis/findings.h"

void notes_on_builds(Analysis *analysis);
void notes_on_runs(Analysis *analysis);
void notes_on_verdicts(Analysis *analysis);

/* Adds one note, "`lead`: a; b; and 3 more. `advice`", unless there are no `cases`. */
void note_cases(Analysis *analysis, const char *kind, const char *lead, const Strings *cases,
                const char *advice);
