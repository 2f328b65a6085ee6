/* The memory that the descendants of some processes hold. */
#pragma once

#include "process/tree.h"

/* The most that any one living descendant has had, as the kernel knows it; NaN without any. */
double tree_memory_of_largest(int root);

/* The kernel keeps no peak for several processes together, so a thread looks at them every
 * millisecond or so. That slows them a little, and may miss a peak that is shorter. */
typedef struct MemoryWatch MemoryWatch;

MemoryWatch *memory_watch_start(Ancestors roots);
/* Frees the watch. Returns the most that they were seen to hold at once, with a page that several
 * share counted once. NaN for NULL. */
double memory_watch_end(MemoryWatch *watch);
