/* How the descendants of a process fare with the scheduler between two moments. The kernel keeps
 * that only while a thread lives, so a thread of buildoff's looks often. */
#pragma once

#include "base/base.h"

/* In seconds. The last two are NaN if too many threads came and went unseen. */
typedef struct {
    double user, system;
    double switches, queued;
} TreeUsage;

typedef struct TreeWatch TreeWatch;

TreeWatch *tree_watch_start(int root);
/* Frees `watch`. */
TreeUsage tree_watch_stop(TreeWatch *watch);
