/* Checks that every process which took part in training has saved its profile counts. */
#pragma once

#include "building/recipe.h"

/* Counts that are missing from the finished code. */
typedef struct {
    char *description; /* a clause with their cause and size; NULL if there are none */
    double share;      /* that is known to be lost */
} ProfileLoss;

/* Makes the empty ProfileSaves file, which any user can write to. */
bool profile_saves_make(const Recipe *recipe, GError **error);
/* `trace` covers all of training, and records how each process ended. The share that is lost is
 * one of training's CPU time. */
bool profile_saves_read(const Recipe *recipe, const Trace *trace, ProfileLoss *loss,
                        GError **error);
