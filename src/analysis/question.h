/* What the user wants compared. */
#pragma once

#include "model/results.h"
#include "model/study.h"

typedef struct {
    const char *baseline; /* NULL for the first variant, or each one's `against` */
    bool all_pairs;
    Strings *variants;
    Strings *workloads; /* names; empty for all */
    Strings *judged;    /* names of metrics; NULL or empty for those that each workload names */
} Question;

/* What the session's own command asked. `arena` owns the lists. */
Question question_of(Arena *arena, const Session *session);
/* Fails on a name that is in neither list. */
bool question_check(const Question *question, const Strings *variants, const Strings *workloads,
                    GError **error);
bool question_check_study(const Question *question, const Study *study, GError **error);
/* The names of the metrics to judge; none for the workload's own. */
const Strings *question_judged(const Question *question, const Workload *workload);
bool question_wants_workload(const Question *question, const char *name);
/* Those of `variants` that were asked for, and those that they are compared with.
 */
VariantResultList *question_select(const Question *question, const VariantResultList *variants);
/* The first that works, if the one asked for does not. NULL if none does. */
const VariantResult *question_baseline(const Question *question, const VariantResultList *variants);
/* Whether `variant` is compared with `other` as its baseline. */
bool question_compares(const Question *question, const VariantResultList *variants,
                       const VariantResult *variant, const VariantResult *other);
