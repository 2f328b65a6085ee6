/* Compares the variants of a Dataset, and gives the verdicts. */
#pragma once

#include "analysis/findings.h"

/* The dataset owns the result. */
Analysis *analyse(Dataset *dataset, const Question *question);

/* An Analysis of each, whose verdicts allow for the comparisons of all. */
AnalysisList *analyse_together(const DatasetList *datasets, const Question *question);

/* The ratio that a comparison of two paired columns would have. */
Ratio analyse_pair(Pair pair);
