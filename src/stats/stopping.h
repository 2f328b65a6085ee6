/* When `rounds: auto` may stop, and the price of having looked. The tests simulate this rule. */
#pragma once

#include "stats/estimate.h"

typedef struct {
    double precision; /* both as fractions */
    double margin;
} Goal;

/* Whether the data may be looked at after `rounds` rounds. */
bool stopping_is_look(int rounds);
int stopping_next_look(int rounds);
/* Whether a comparison, whose log ratio is `estimate` from `units` independent values, is done. */
bool stopping_is_settled(Estimate estimate, int units, Goal goal);
/* The same under a gate: whether the log ratio `loss` is surely above `edge`, or surely not.
 * `tests` is the number of comparisons in the report. */
bool stopping_is_on_one_side(Estimate loss, int units, double edge, double tests);

/* The 95% interval and p of a log ratio. After `sequential` stopping both allow for the looks. */
Ratio stopping_ratio(Estimate estimate, bool sequential);

/* About how many times more data an unclear comparison needs; infinite if no amount is likely
 * to help. `tests` is the number of comparisons in the report. */
double stopping_growth_needed(Estimate estimate, Goal goal, int tests);
/* The same for stopping_is_on_one_side. */
double stopping_growth_to_one_side(Estimate loss, double edge);
