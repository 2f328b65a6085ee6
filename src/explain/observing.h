/* The policy of `explain` and `advise`: a number of valid rounds, under an Instrument. */
#pragma once

#include "experiment/experiment.h"

typedef struct {
    const char *doing; /* as in "profiling" */
    int least, most;   /* valid rounds */
    double seconds;    /* after which `least` are enough */
    int tries;         /* rounds in a row that may fail */
} Observing;

enum { USUAL_TRIES = 3 };

/* Fails if a variant gives no result too often. */
const Series *observe(Experiment *experiment, const Cell *cell, const Strings *variants,
                      const Instrument *instrument, Observing wanted, GError **error);
/* Whether it counts, and every variant's run in it is valid. */
bool round_is_valid(const Series *series, const Round *round);
