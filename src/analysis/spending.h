/* Where the measuring time went. */
#pragma once

#include "model/results.h"

/* In seconds. The parts add up to `total`. */
typedef struct {
    double total;
    double counted;   /* the runs of the rounds that verdicts rest on */
    double long_runs; /* those of long starts, and of suites as they are written */
    double checks;    /* those of all other rounds: plain ones, probes, repeats and dropped ones */
    double chores[CHORE_COUNT];
} Spending;

Spending spending_of(const Session *session);
