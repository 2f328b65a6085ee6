/* The last stage of a search: takes from the best those choices that earn nothing. */
#pragma once

#include "tune/climb.h"

/* About how long that would take for the best so far. */
double pruning_seconds(const Climb *climb);
/* Leaves a Contribution in `contributions` for each choice that stays. */
bool prune(Climb *climb, GArray *contributions, GError **error);
