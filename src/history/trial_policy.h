/* The policy of a trial: measures until each span has shown what it was meant to, or time is up. */
#pragma once

#include "history/lab.h"
#include "schedule/policy.h"

typedef struct {
    const Trial *trial;
    Settings settings;
    GHashTable *names; /* the variant that stands for each commit's code */
    const char *doing; /* for the user */
    bool ran_out;      /* set if the time did */
} TrialRounds;

/* Borrows `rounds`. */
Policy trial_policy(TrialRounds *rounds);
/* Adds what `series` shows to the spans, and sets the `problem` of a commit that failed in it. */
void trial_read(const TrialRounds *rounds, const Series *series, Timeline *timeline);
