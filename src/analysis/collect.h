/* From stored results to a Dataset, which borrows from them. */
#pragma once

#include "model/dataset.h"

Dataset *dataset_from_session(const Session *session);
/* Only the workload's own metric: for each case, a column for each of the series' variants, and a
 * row for each round that an analysis may use. */
Dataset *dataset_from_series(const Series *series);
/* Why the variant at `position` has failed in `series`, or NULL. */
char *series_failure(const Series *series, int position);
