/* Finds the commits of a range that changed the speed.
 *
 * Where a survey shows a change, halving leads to a commit. That is confirmed against its parent in
 * fresh rounds, which also measure what lies before and after it. So a wrong turn, or a second
 * step, shows as a change that is left over, and is followed in the same way. */
#pragma once

#include "git/range.h"
#include "history/backend.h"

/* Fills in the backend's timeline. */
bool steps_find(SearchBackend *backend, const Range *range, GError **error);
