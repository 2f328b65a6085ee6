/* What the user wants compared. */
#pragma once

#include "model/results.h"

typedef struct {
    const char *baseline; /* NULL for the first variant, or each one's `against` */
    bool all_pairs;
    GPtrArray *variants, *workloads; /* names; empty for all */
} Question;

/* Fails on a name that is in neither list. Both lists hold things whose first member is a name. */
bool question_check(const Question *question, const GPtrArray *variants, const GPtrArray *workloads,
                    GError **error);
bool question_wants_workload(const Question *question, const char *name);
/* Those of `variants` (VariantResult) that were asked for, and those that they are compared with.
 */
GPtrArray *question_select(const Question *question, const GPtrArray *variants);
/* The first that works, if the one asked for does not. NULL if none does. */
const VariantResult *question_baseline(const Question *question, const GPtrArray *variants);
/* Whether `variant` is compared with `other` as its baseline. */
bool question_compares(const Question *question, const GPtrArray *variants,
                       const VariantResult *variant, const VariantResult *other);
