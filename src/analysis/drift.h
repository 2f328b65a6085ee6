/* Change over a range of commits that no single step may show. */
#pragma once

#include "model/timeline.h"

/* The changes from one end of the range to the other that are beyond doubt, and larger than the
 * timeline's resolution. The caller frees the list, and the timeline owns the changes. */
ChangeList *timeline_drifts(const Timeline *timeline);
