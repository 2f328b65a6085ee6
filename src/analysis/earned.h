/* The change that a verdict may rest on.
 *
 * A verdict is about the mean cost of the user's own command. The sharpest estimate of that takes
 * shortcuts: it leaves out the most extreme rounds, and comes from slices, short starts and short
 * benchmarks. Each shortcut is checked here against a plainer estimate that does without it. Where
 * the two agree, the sharp one stands. Where the plainer one is shown to differ, it takes over. In
 * between, the interval spans both.
 *
 * Take a build that compacts its store in every eighth run, at four times the cost of a run. After
 * 16 rounds the trimmed mean says 0%, and the plain mean says +50%. Two slow runs could be the
 * machine's, so the interval runs from 0% to +50%, and measuring goes on. After 80 rounds, ten slow
 * runs have all fallen on one build. The estimate is then the plain mean, with its own interval. */
#pragma once

#include "analysis/paired.h"

/* What the estimate comes from. */
typedef enum {
    BASIS_TRIMMED,
    BASIS_EVERY_RUN,
    BASIS_LONG_START, /* its second half */
    BASIS_AS_WRITTEN,
    BASIS_WITH_PUT_OFF, /* one of those, and the CPU time that the server used after its runs */
} Basis;
extern const char *const basis_names[];

typedef enum {
    DOUBT_NONE,
    /* With these, the interval also takes in a plainer estimate. */
    DOUBT_SLOW_RUNS,  /* the mean of all runs */
    DOUBT_WHOLE_RUNS, /* the plain rounds under lockstep */
    DOUBT_COARSE,     /* the rate that the length of the runs implies */
    DOUBT_AS_BUILT,   /* the rounds on the builds' own links */
    DOUBT_LONG_START,
    DOUBT_AS_WRITTEN,
    DOUBT_PUT_OFF, /* what a rate would be if the server had done that work in its runs */
    DOUBT_DRIFTS,  /* all that data which grow from run to run could make of it */
    /* With these there is no interval, and so no verdict. */
    DOUBT_FEW_UNITS,
    DOUBT_NO_LONG_RUN, /* measuring was interrupted, or the budget is far too small */
    DOUBT_UNFINISHED,  /* a server had more work put off than there was time for */
    DOUBT_NOT_STEADY,  /* the long start was still changing at its end */
    DOUBT_LONG_RUN_FAILED,
    DOUBT_BASELINE_FAILS, /* by timing out or by lapses, which both change its mean */
    DOUBT_VARIANT_FAILS,  /* more often than the baseline */
} Doubt;
extern const char *const doubt_names[];

static inline bool doubt_withholds(Doubt doubt)
{
    return doubt >= DOUBT_FEW_UNITS;
}

typedef struct {
    Estimate estimate; /* of the log ratio */
    Basis basis;
    double least, most; /* log ratios that the interval must take in; NaN for none */
    Doubt doubt;        /* the gravest */
    double plainer;     /* the log ratio that this doubt speaks of, if it widens the interval */
    bool wants_longer;  /* more long rounds would tell more */
} Earned;

Earned pair_earned(Pair pair);
/* The same without the long rounds, to tell whether more of the others are needed. */
Earned pair_earned_by_short_runs(Pair pair);
/* With its 95% interval and p, as stopping_ratio gives them. */
Ratio earned_ratio(Earned earned, bool sequential);
/* For the rules of stopping: the estimate, with an error that is large enough to cover all that its
 * interval takes in. */
Estimate earned_with_doubts(Earned earned);
