/* The policy of a search: quick shared rounds that only pick candidates. No verdict rests on them.
 */
#pragma once

#include "schedule/policy.h"
#include "stats/estimate.h"

typedef struct {
    double seconds;
    bool drop_losers; /* clear ones leave early */
} Race;

/* The first variant of each series is the measure of the others. Borrows `race`. */
Policy race_policy(Race *race);
/* The gain of the variant at `position` over the first: the mean over `series` of its log ratio,
 * signed so that more is better. NaN for one that fails. */
Estimate race_gain(const SeriesList *series, int position);
/* The workloads of `all` where the second variant probably loses more than `max_loss` to the
 * first, in some case or metric; or where it fails. */
Strings *race_harm(const SeriesList *all, double max_loss);
