/* Gives the entrants new code layouts, where that is possible and leaves them working. */
#pragma once

#include "experiment/state.h"

/* An entrant that cannot be relinked keeps its one layout, with a note. */
bool relinking_prepare(Experiment *experiment, GError **error);
/* Moves everyone to the layout `number`. No server may be running. */
bool relinking_apply(Experiment *experiment, int number, GError **error);
/* For everyone's layouts together. */
double relinking_seconds(const Experiment *experiment);
