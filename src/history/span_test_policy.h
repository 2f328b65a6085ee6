/* The policy of a test: measures until each span has shown what it was meant to, or time is up. */
#pragma once

#include "history/backend.h"
#include "schedule/policy.h"

/* Whether a change has shown only in long runs, and after what uptime; 0 for a suite. Every later
 * test then has such runs, since a search that halved without them would be led astray. */
typedef struct {
    bool is_needed;
    double uptime;
} LongNeed;

typedef struct {
    const SpanTest *test;
    Settings settings;
    GHashTable *names; /* the variant that stands for each commit's code */
    const char *doing; /* for the user */
    LongNeed *need;    /* of the whole search; span_test_read adds to it */
    bool ran_out;      /* set if the time did */
} SpanTestRounds;

/* Borrows `rounds`. */
Policy span_test_policy(SpanTestRounds *rounds);
/* Adds what `series` shows to the spans, and sets the `problem` of a commit that failed in it. */
void span_test_read(const SpanTestRounds *rounds, const Series *series, Timeline *timeline);
