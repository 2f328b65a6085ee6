/* What many comparisons together show of the luck of layouts, or of server starts. */
#pragma once

#include "analysis/findings.h"

typedef struct {
    int comparisons;              /* those that had repeats; with none, the rest is unset */
    double between_sd, within_sd; /* of the log ratio, pooled by degrees of freedom */
    bool is_clear;                /* some comparison shows luck, allowing for their number */
    bool is_hinted;               /* some comparison would show it if it stood alone */
    bool has_starts;              /* a layout was repeated by starting its servers again */
} PooledLuck;

PooledLuck luck_pool(const FindingList *findings, bool of_starts);
