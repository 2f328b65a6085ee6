/* A suite's later rounds run only the benchmarks that are unsettled. But one may depend on what an
 * earlier one leaves behind, such as a full table. */
#pragma once

#include "model/dataset.h"

/* If the filtered rounds give this benchmark another change than the whole suite does, takes their
 * values out and sets `differs_alone`. */
void filtering_check(CellData *cell);
