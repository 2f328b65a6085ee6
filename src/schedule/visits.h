/* How long to stay with one layout, and with one start of the servers. Each is one sample of its
 * luck however many rounds it gets, but takes time to make. */
#pragma once

#include "schedule/backend.h"

/* How many rounds each open cell gets on `layout`, which is 0 if nothing is relinked. */
int visit_rounds(const Schedule *schedule, const CellStateList *states, int layout);
/* Whether kept servers get a second start on that layout. */
bool visit_restarts(int layout);
