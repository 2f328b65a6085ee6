/* Accounts for the counts of every process that took part in training. */
#pragma once

#include "building/recipe.h"

/* Counts that are missing from the finished code. */
typedef struct {
    char *account; /* a clause with their cause and size; NULL if there are none */
    double share;  /* that is known to be lost */
} ProfileLoss;

/* An empty one, that any user can write to. */
bool ledger_make(const Recipe *recipe, GError **error);
/* `trace` is of all training, with its ends. Shares are of its CPU time. */
bool ledger_read(const Recipe *recipe, const Trace *trace, ProfileLoss *loss, GError **error);
