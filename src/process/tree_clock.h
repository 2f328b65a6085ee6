/* The CPU time that all descendants of a process use between two moments, the dead included. */
#pragma once

#include "base/base.h"

typedef struct {
    int root;
    double start;
    GArray *counters; /* descriptors; NULL while the kernel's own accounts suffice */
} TreeClock;

TreeClock tree_clock_start(int root);
/* Seconds, or NaN if they cannot be known. Releases the clock. */
double tree_clock_stop(TreeClock *clock);
