/* The policy of `explain` and `advise`: a number of valid rounds, under an Instrument. */
#pragma once

#include "experiment/experiment.h"

enum { BEFORE, AFTER, SIDES };

/* The variants, the cell and the case that are run under an instrument. */
typedef struct {
    Experiment *experiment;
    const Strings *variants; /* the baseline and the variant; or one, which stands for both */
    const Cell *cell;
    const char *case_name; /* the benchmark that a suite is asked for; or NULL */
} Selection;

typedef struct {
    const char *doing; /* as in "profiling" */
    int least, most;   /* valid rounds */
    double seconds;    /* after which `least` are enough */
    int tries;         /* rounds in a row that may fail */
} Observing;

enum { USUAL_TRIES = 3 };

/* Each round has a start of its own, and a layout where the instrument changes them. Fails if a
 * variant gives no result too often. */
const Series *observe(const Selection *selection, const Instrument *instrument, Observing wanted,
                      GError **error);
/* Whether the round counts, and every variant's run in it is valid. */
bool round_is_valid(const Series *series, const Round *round);
int rounds_valid(const Series *series);
/* The position in the series of the variant on that side. */
int selection_position(const Selection *selection, int side);
/* What an observed run did: iterations of its benchmark, operations, or else runs. */
double selection_work(const Selection *selection, const Series *series, const Sample *sample);
