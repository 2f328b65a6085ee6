/* Quick shared rounds that only pick candidates. No verdict rests on them. */
#pragma once

#include "experiment/state.h"
#include "stats/estimate.h"

/* Sets each entrant's gain over the first: the mean over the contests of its log ratio, signed so
 * that more is better. Clear losers leave early if `drop_losers`. One that fails gets NaN. */
bool race_run(Experiment *experiment, const EntrantList *entrants, double seconds, bool drop_losers,
              Estimate *gains, GError **error);
/* Takes an entrant out if it prints something else than the first one always does. */
bool race_check_output(Experiment *experiment, const Entrant *first, Entrant *entrant,
                       GError **error);
