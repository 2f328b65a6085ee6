/* What a search ends with. */
#pragma once

#include "tune/candidates.h"

typedef struct {
    const TuneChoice *choice;
    Estimate gain; /* of the finalist over the same without it; NaN if there was no time to try */
    bool protects; /* without it, a held-out workload loses */
} Contribution;

typedef struct {
    const Candidate *finalist;
    const Candidate *fastest; /* one that was faster still, but did harm; or NULL */
    Strings *steered;         /* the held-out workloads that put some candidate out */
    GArray *contributions;
    Strings *untried; /* the names of the choices that there was no time for */
} Search;
