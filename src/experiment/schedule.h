/* Spends the budget: new layouts, and rounds for the contests whose verdicts are still open. */
#pragma once

#include "experiment/state.h"

bool schedule_measure(Experiment *experiment, GError **error);
