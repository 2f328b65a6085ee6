/* Which CPU each thread happens to get moves a server's speed by several percent, for many slices.
 * So a group goes on where the one before it left off: its busy threads wake on the CPUs that the
 * other's had last. They are not pinned, and the kernel moves them as it likes from there. */
#pragma once

#include "helper/launcher/tree.h"

typedef struct {
    pid_t thread;
    int cpu;
    int64_t ran_ns; /* in all its life */
    bool busy;      /* in the last slice */
} Place;

/* All zero is an empty one. */
typedef struct {
    Place *places;
    size_t count, busy;
    bool was_moved; /* at the start of the last slice */
} Placement;

/* Call after each slice, which took `slice_ns`, with the tree settled. */
void placement_update(Placement *placement, const Tree *tree, int64_t slice_ns);
/* Continues `tree`. It follows `model` only if that had as many busy threads. */
void placement_continue(Placement *placement, const Tree *tree, const Placement *model);
void placement_clear(Placement *placement);
