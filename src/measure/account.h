/* What is known of one service, over all of its starts and from each start to its stop. */
#pragma once

#include "base/failure.h"
#include "model/processes.h"

typedef struct {
    const ProcessSpec *service;
    /* Of all of its processes; NaN if that cannot be known. Starting and stopping include the
     * commands of `ready` and `stop`. */
    double cpu_seconds[PHASE_COUNT];
    bool was_killed;  /* it did not stop in time */
    bool stayed_busy; /* its port was open, but it had not come to rest when its client began */
} Account;
