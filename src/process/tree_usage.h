/* How the descendants of some processes fare with the scheduler between two moments. The kernel
 * keeps that only while a thread lives, so a thread of buildoff's looks often. */
#pragma once

#include "process/tree.h"

/* In seconds. The last two are NaN if too many threads came and went unseen. */
typedef struct {
    double user, system;
    double switches, queued;
} TreeUsage;

typedef struct TreeWatch TreeWatch;

TreeWatch *tree_watch_start(const Ancestors *roots);
/* Frees `watch`. */
TreeUsage tree_watch_stop(TreeWatch *watch);
