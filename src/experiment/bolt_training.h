/* Applies BOLT to a finished build: finds what training runs, counts it, and rearranges it. */
#pragma once

#include "experiment/state.h"

/* Adds the files that training reads to `inputs`. */
bool entrant_apply_bolt(Experiment *experiment, Entrant *entrant, GHashTable *inputs,
                        ProfileCounts *counts, GError **error);
/* Says which functions BOLT had to leave alone. */
void entrant_note_bolt(Experiment *experiment, const Entrant *entrant);
