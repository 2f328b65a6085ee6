/* From stored results to a Dataset, which borrows from them. */
#pragma once

#include "model/dataset.h"

Dataset *dataset_from_session(const Session *session);
/* The cell of the series' own metric, with a row for each round that an analysis may use. */
CellData *dataset_add_series(Dataset *dataset, const Series *series);
/* Why the variant at `position` has failed in `series`, or NULL. */
char *series_failure(const Series *series, int position);
