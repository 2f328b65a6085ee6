/* Finds the stored samples that a contest may go on from. */
#pragma once

#include "experiment/state.h"

/* Drops the seats of failed entrants, and gives each contest that has any left its series. */
void contests_join_series(Experiment *experiment);
