/* The pieces of sentences that headlines share. The report owns them all. */
#pragma once

#include "report/report.h"

/* A name that is cut to fit in a headline. */
const char *phrase_name(const Report *report, const char *name);
/* "+5.2% (95% interval +4.0% to +6.4%)" */
const char *phrase_ratio(const Report *report, Ratio ratio);
/* "time +5.2% on sort (95% interval +4.0% to +6.4%)". The place is left out if there is only one.
 */
const char *phrase_change(const Report *report, const Comparison *comparison, bool with_place);
/* The size of a change, as in "5.2%". */
const char *phrase_size(const Report *report, double ratio);
/* Why an interval that excludes zero is no verdict. */
const char *phrase_chance(const Report *report, const Comparison *comparison);
/* The worst that is shown to be a loss; only of `variant`, unless that is NULL. NULL if none is. */
const Comparison *find_worst_loss(const FindingList *findings, const char *variant);
