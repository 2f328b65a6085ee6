/* What the watched warm-up says against running a contest's variants at the same time. */
#pragma once

#include "experiment/state.h"

/* Why lockstep cannot measure this workload at all, or NULL. */
const char *slicing_impossible(const Contest *contest);
/* Why it would be wrong or unsafe for these programs, or NULL. */
char *slicing_objection(const Contest *contest);
/* Whether the seat writes no file, and so can run beside itself. */
bool seat_writes_nothing(const Seat *seat);
