/* From stored results to a Dataset, which borrows from them. */
#pragma once

#include "analysis/question.h"
#include "model/dataset.h"

/* Makes its series judge what `question` names, if anything, in place of what their run did. */
bool session_rejudge(const Session *session, const Question *question, GError **error);
Dataset *dataset_from_session(const Session *session);
/* Only the judged metrics: for each case, a column for each of the series' variants, and a
 * row for each round that an analysis may use. */
Dataset *dataset_from_series(const Series *series);
/* Why the variant at `position` has failed in `series`, or NULL. */
char *series_failure(const Series *series, int position);

typedef struct {
    int count, runs;     /* so many of so many */
    int timeouts;        /* among them */
    const char *problem; /* of the last */
} BadRuns;

/* The runs of `variant` that gave no result. */
BadRuns series_bad_runs(const Series *series, const char *variant);
/* Whether `variant` has such runs, and `other` has none. */
bool series_fails_alone(const Series *series, const char *variant, const char *other);
