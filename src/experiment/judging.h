/* Whether a workload can give the metrics that it is to be judged by, and how. */
#pragma once

#include "analysis/question.h"
#include "experiment/active.h"

/* All that can be told before anything is built. */
bool judging_check(const Question *question, const Workload *workload, GError **error);
/* Fills in what the cell is judged by, once its variants have warmed up. */
bool judging_settle(Store *store, const Question *question, ActiveCell *cell, GError **error);
