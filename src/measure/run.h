/* Runs deployments, and makes a Sample of each run. These functions fail only if buildoff cannot go
 * on: a bad run is a sample too. */
#pragma once

#include "measure/deployment.h"
#include "measure/run_options.h"
#include "model/results.h"
#include "process/launcher.h"

/* One run by itself, which replaces `*sample`. `options` may be NULL for a timed run. Unless it is
 * cold, kept services that are down are first started, and warmed by runs that do not count. */
bool deployment_run(Deployment *deployment, Launcher *launcher, const RunOptions *options,
                    Sample *sample, GError **error);
/* Does only that warming. `*sample` becomes that of the last such run, if there is one. */
bool deployment_warm(Deployment *deployment, Launcher *launcher, Sample *sample, GError **error);
/* Runs `prepare`, and starts the services that are down. It also fails if one of those does. */
bool deployment_start(Deployment *deployment, Launcher *launcher, const RunOptions *options,
                      GError **error);

/* One of several runs that take place at once. */
typedef struct {
    Deployment *deployment;
    double stretch;     /* of its slices */
    double expected;    /* seconds in all */
    bool places_itself; /* it chooses its own CPUs */
    Sample sample;
} Run;

/* A slice at a time, each run with its copies and its services. They start in the order given. */
bool run_sliced(Slicing slicing, const RunOptions *options, Run *runs, int count,
                Launcher *launcher, GError **error);
/* With no slices, which is good only for warming services. */
bool run_side_by_side(Run *runs, int count, Launcher *launcher, GError **error);
