/* The policy of `run` and `time`: measures each cell until its verdicts are settled, it has the
 * rounds that were asked for, or the budget ends. */
#pragma once

#include "analysis/question.h"
#include "schedule/policy.h"
#include "store/store.h"

typedef struct {
    Store *store; /* whose session has the variants, and gets the verdicts */
    Settings settings;
    const Question *question;
    const Strings *guards; /* workloads that stop as under a gate at `max_loss`; or NULL */
    double max_loss;
    double patience; /* seconds after which a cell with a fair number of rounds is done; or 0 */
    bool times_one_alone; /* a variant with no rival is measured to the precision too */
    /* The policy's own, for the line of progress. */
    char outlook[128];
    const CellState *outlook_cell;
    double outlook_due;
} Verdicts;

/* Borrows `verdicts`. */
Policy verdicts_policy(Verdicts *verdicts);
