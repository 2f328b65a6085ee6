/* Short slices cancel more noise, but share the caches, which shrinks real differences. */
#pragma once

#include "experiment/state.h"

/* What trying costs, in rounds of two variants. */
enum { SLICE_TRIAL_ROUNDS = 9 };

/* Takes the shortest slices that hardly slow the programs. */
bool slice_length_choose(Experiment *experiment, Contest *contest, GError **error);
