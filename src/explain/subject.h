/* What to look into: of all that suits an inquiry, what was measured to differ most. */
#pragma once

#include "analysis/findings.h"
#include "explain/inquiry.h"
#include "explain/observing.h"

/* A stored verdict, or a step. */
typedef struct {
    Track track;
    Verdict verdict;
    Ratio ratio;
} Measured;

typedef struct {
    const Measured *measured;         /* or NULL */
    const Measured *crossover[SIDES]; /* along the same workload; or NULL */
    const Analysis *analysis;         /* that they come from; NULL for a step */
    Strings *labels;                  /* of the cells that all this needs, the chosen one first */
} Subject;

/* Whether its verdict is better or worse. */
bool measured_has_moved(const Measured *measured);

/* `names` are the baseline's and the variant's. */
bool subject_choose(Arena *arena, const Inquiry *inquiry, const char *const *names,
                    Subject *subject, GError **error);
/* Forgets what was measured, unless it was of the builds that `experiment` has. */
void subject_check_builds(Subject *subject, const Experiment *experiment, const Strings *variants);
/* Sets the case of `selection`, if its workload is a suite. Fails on a case that it does not have.
 */
bool subject_choose_case(const Subject *subject, const Inquiry *inquiry, Selection *selection,
                         GError **error);
