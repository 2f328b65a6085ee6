/* Keeps sliced suites on the same benchmark. Each tells the launcher, through its clock, which one
 * it has come to; the launcher runs those that are furthest back. */
#pragma once

#include "measure/deployment_parts.h"
#include "process/run_clock.h"

typedef struct {
    const Reading *reading;
    RunClock *clock;
    GArray *stages; /* for each result that it will print, its place in the common order */
    size_t seen;    /* bytes of its output */
} Pace;

/* The common order is that of `leader`. `reading` then has a listener, so `pace` must not move. */
void pace_start(Pace *pace, const Deployment *deployment, const Deployment *leader,
                Reading *reading, RunClock *clock);
/* Also for one that is all zero. */
void pace_clear(Pace *pace);
