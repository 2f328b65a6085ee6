/* Makes stacks of what perf recorded, and of the glimpses that were taken meanwhile. */
#pragma once

#include "profiler/glimpses.h"
#include "profiler/stacks.h"

typedef struct {
    const char *file;
    double tick_seconds;
    Glimpses *glimpses;
    int server, client; /* buildoff's own processes above those that ran, or 0 */
} Recording;

/* The files that ran must still be in place. */
Stacks *recording_read(const Recording *recording, GError **error);
