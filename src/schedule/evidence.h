/* What the rounds of a cell say against slicing it. Each objection is a reason for people. */
#pragma once

#include "schedule/backend.h"

/* So many sliced runs in a row that wait are beyond doubt. */
enum { PROBE_TRIES = 3 };

/* Whether the variants can share one CPU. */
bool evidence_allows_one_cpu(const ScheduledCell *cell);

/* These give NULL if they have nothing to say. */

/* What no further run could clear. */
const char *evidence_objection(const ScheduledCell *cell);
/* What noise could also explain, so that another try may clear it. */
const char *evidence_doubt(const ScheduledCell *cell);
/* Whether plain runs have shown so much waiting that a sliced one would tell nothing more. */
bool evidence_shows_waiting(const ScheduledCell *cell);
/* Whether the plain rounds hint at a contradiction, which more of them would settle. */
bool evidence_wants_checks(const ScheduledCell *cell);
/* Where the plain rounds, taken together, contradict the sliced ones beyond chance. */
const char *evidence_contradiction(const ScheduledCell *cell);
