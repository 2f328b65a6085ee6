/* What the long rounds of a pair show: a server's long start, or a suite as it was written. */
#pragma once

#include "analysis/paired.h"

/* Seconds under load. A start that lasts this long is a long one. */
#define FAIR_UPTIME 15.0

/* Indexes of the rows, in order, in which both have a value: those of the longest long start, or
 * all that ran a suite as written. With `late`, only the second half of that start. Whatever has
 * come round at all in a start, as a snapshot does, has also done so in its second half. */
GArray *pair_long_rows(Pair pair, bool late);

typedef struct {
    int rounds;        /* 0 if there are none, and then the rest is not set */
    Estimate estimate; /* of the log ratio, from every late run; its error allows for `luck` */
    double luck;       /* the SD of what more of these rounds would not average out */
    /* How far it could lie from the other rounds' estimate by chance, if no run were special. */
    Estimate chance;
    bool in_turn; /* see Round */
    bool is_start;
} LongEstimate;

/* `paired` is the estimate of the rounds that count. */
LongEstimate pair_long_estimate(Pair pair, PairedEstimate paired);
/* The mean over the second halves of the extended starts and of the long one, each of which has
 * its own luck. Its value is NaN if no start was extended. */
Estimate pair_late_estimate(Pair pair, PairedEstimate paired, LongEstimate longer);
/* Whether a failure of the baseline has left the pair without a long run. Where both failed in the
 * course of one, as servers with a time limit do, it stands as far as it went. */
bool pair_long_run_failed(Pair pair);
/* Whether it needs a long run, and has had none that came to an end. */
bool pair_lacks_long_run(Pair pair);
/* Whether the ratio or a level is still moving at the end of `rows`. */
bool pair_keeps_moving(Pair pair, const GArray *rows);

/* The same for the rounds that count, of a workload that keeps its data. Its level matters only if
 * it runs for a fixed time. Otherwise all variants do the same work, and so have the same data. */
bool pair_drifts(Pair pair);

/* What servers left for after their last runs. */
typedef struct {
    /* The log of how much more the variant would cost against the baseline, if that were done in
     * the runs. 0 where it is negligible, or alike in both. */
    double loss;
    bool baseline_unfinished, variant_unfinished; /* it was still at work when it was ended */
} PutOff;

PutOff pair_put_off(Pair pair);
/* The trimmed mean of the log ratios of another metric, over the same rounds that count. */
Estimate pair_estimate_of(Pair pair, MetricId metric);
/* The longest time under load that a start of both had; NaN without a server. */
double pair_uptime(Pair pair);

/* The means over one stretch of rows. */
typedef struct {
    double until; /* the uptime at its end; or without a long start, the count of rounds */
    double baseline, variant;
} Stretch;

enum { STRETCHES = 6 };
/* How the two go along the long start, or else along the rounds that count. Returns how many it
 * wrote. */
int pair_stretches(Pair pair, Stretch stretches[STRETCHES]);
