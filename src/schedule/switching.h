/* What it costs a run to be stopped and continued: its caches go cold, and its threads must spread
 * again. The cost is not the same for all code, so slices must be long enough to make it small. */
#pragma once

#include "schedule/backend.h"

/* Two probes measure it. Each gives half of the variants long slices and the others short ones, the
 * second the other way round. */
enum { SWITCHING_PROBES = 2 };
#define SWITCHING_SLICE_SECONDS 0.01

/* The factor on that slice for the variant at `position`, in the probe of that `number`. */
double switching_stretch(int number, int position);

typedef struct {
    double slice;    /* seconds: the shortest at which the cost is small */
    bool gains;      /* the shorter slices did better, as they do for what waits */
    bool idles_cpus; /* every pair of probes came to leave CPUs idle that another round used */
} Switching;

/* From all the pairs of probes that `series` has. */
Switching switching_estimate(const Series *series);
