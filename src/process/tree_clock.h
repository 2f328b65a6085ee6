/* The CPU time that all descendants of a process use, the dead included. */
#pragma once

#include "base/base.h"

/* With only `root` set, it counts from the start of that process. */
typedef struct {
    int root;
    double read;      /* at the last lap */
    GArray *counters; /* descriptors; NULL while the kernel's own accounts suffice */
} TreeClock;

/* The seconds since the last lap, or NaN if they cannot be known. */
double tree_clock_lap(TreeClock *clock);
void tree_clock_clear(TreeClock *clock);
