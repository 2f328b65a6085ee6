/* The policy of a trial: measures until each span has shown what it was meant to, or time is up. */
#pragma once

#include "analysis/paired.h"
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
Pair trial_pair(const TrialRounds *rounds, const Span *span, const CellData *data);
