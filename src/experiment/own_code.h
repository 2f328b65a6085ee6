/* What the warm-up showed of each entrant's own programs and libraries. */
#pragma once

#include "experiment/state.h"

/* Completes the proofs, and fills in each result's code size and hashes. */
bool own_code_conclude(Experiment *experiment, GError **error);
bool own_code_conclude_for(Experiment *experiment, Entrant *entrant, GError **error);
/* The OwnFiles that no other entrant runs, as all run a client in $BASELINE_PREFIX. */
OwnFileList *own_code_unshared(const Experiment *experiment, const Entrant *entrant);
/* The entrant's proof without such a client, unless others run their own copy of it too. */
const Proof *own_code_studied(const Experiment *experiment, const Entrant *entrant);
