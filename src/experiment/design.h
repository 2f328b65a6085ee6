/* Chooses between lockstep and interleaving, and keeps checking the choice. */
#pragma once

#include "experiment/state.h"

/* Probes if the series has no design yet. */
bool contest_choose_design(Experiment *experiment, Contest *contest, GError **error);
/* Call after each round under lockstep. Turns to interleaving if that round speaks against it. */
void design_review(Experiment *experiment, Contest *contest);
