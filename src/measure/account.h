/* What is known of one service, over all of its starts. */
#pragma once

#include "model/processes.h"

typedef struct {
    const ProcessSpec *service;
    bool was_killed;  /* it did not stop in time */
    bool stayed_busy; /* its port was open, but it had not come to rest when its client began */
} Account;
