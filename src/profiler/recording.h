/* Makes stacks of what perf recorded, and of the waits that were polled meanwhile. */
#pragma once

#include "profiler/stacks.h"
#include "profiler/wait_poller.h"

typedef struct {
    const char *file;
    double tick_seconds;
    WaitPoller *poller;
    /* buildoff's own processes above those that ran. The second may be 0 for none. */
    Ancestors server;
    int client;
} Recording;

/* The files that ran must still be in place. */
Stacks *recording_read(const Recording *recording, GError **error);
