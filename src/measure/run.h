/* Runs several variants at once, a slice at a time, each with its copies and its server. */
#pragma once

#include "measure/deployment.h"
#include "model/results.h"

typedef struct {
    Runner *runner;
    double stretch;     /* of its slices */
    double expected;    /* seconds in all */
    bool places_itself; /* it chooses its own CPUs */
    Sample sample;
} SlicedRun;

/* Starts the kept servers that are down, and gives them their untimed runs all at once. */
bool lockstep_warm_servers(SlicedRun *runs, int count, Launcher *launcher, GError **error);
/* Starts them in the order given. It fails only if buildoff cannot go on. */
bool lockstep_run(Slicing slicing, SlicedRun *runs, int count, Launcher *launcher, GError **error);
