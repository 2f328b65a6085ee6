/* Runs every seat of a contest once, and stores the samples. */
#pragma once

#include "experiment/state.h"

/* A round that buildoff was stopped in the middle of is run again. */
bool round_run(Experiment *experiment, Contest *contest, Role role, Design design, GError **error);
/* Whether it has failed so often in a row that trying again would only waste the budget. */
bool seat_is_retired(const Seat *seat);
