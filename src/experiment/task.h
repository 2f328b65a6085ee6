/* Rounds that a command asks an experiment for. */
#pragma once

#include "experiment/instrument.h"
#include "model/study.h"
#include "schedule/policy.h"

typedef struct {
    Policy policy;
    /* NULL for the rounds of a verdict. Stored rounds are resumed only for the same purpose. */
    const char *purpose;
    const Strings *variants;      /* names, in the order of the series; NULL for all that work */
    const Cell *cell;             /* one of the experiment's; NULL for all */
    const Strings *workloads;     /* names; NULL for all */
    const Instrument *instrument; /* or NULL */
    bool counts;      /* only the cells whose instructions valgrind counts, and only for those */
    bool only_judged; /* not those cells whose instructions are all that is judged */
} Task;
