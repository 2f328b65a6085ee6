/* Gets an entrant's build, from the cache or by building and training. */
#pragma once

#include "experiment/state.h"

/* An error is the entrant's own, or an interruption. */
bool entrant_build(Experiment *experiment, Entrant *entrant, GError **error);
