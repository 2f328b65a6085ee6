/* What the functions of the real Backend share. For this folder only. */
#pragma once

#include "experiment/active.h"
#include "experiment/instrument.h"
#include "process/interrupt.h"

typedef struct {
    Store *store;
    Launcher *launcher;
    const Instrument *instrument; /* or NULL */
    const BuildList *relinked;
    uint32_t seed;                     /* of the layouts */
    Stopwatch uncharged;               /* all its time goes to the next round */
    double chore_seconds[CHORE_COUNT]; /* parts of that */
} Rounds;

/* What a ScheduledCell's `handle` leads to. */
typedef struct {
    ActiveCell *cell;
    const CellVariantList *variants; /* in the order of the series */
    const Strings *moving;           /* files that get other memory for each round, or start */
    bool warms_briefly;              /* with the one run that every start gets */
    bool all_have_setup_processes;
} RoundCell;
