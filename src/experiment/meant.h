/* Whether the first runs did what the study meant, as far as that shows only in their processes and
 * sockets. The proofs of what code they ran are in building/. */
#pragma once

#include "experiment/active.h"

/* Takes the variant out if its client's requests went elsewhere than to its server, or if one of
 * its processes crashed where those of another variant did not. */
bool meant_check(Store *store, const ActiveCellList *cells, ActiveVariant *variant, GError **error);
/* Crashes that all variants had in their first runs are taken for a part of the workload. */
CrashWatch meant_crash_watch(const ActiveCell *cell);
