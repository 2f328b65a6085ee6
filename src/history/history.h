/* `bisect` and `history`: an experiment whose variants are commits. */
#pragma once

#include "experiment/plan.h"
#include "git/range.h"
#include "store/store.h"

/* Builds each commit as `like`, and adds a session with the timeline to `store`. The plan's study
 * loses its own variants. */
bool history_run(const Plan *plan, const Variant *like, const Range *range, Store *store,
                 GError **error);
