/* Moves files to other physical memory. The CPU's larger caches are indexed by physical address, so
 * where the page cache holds a program decides which of its parts evict each other. That stays the
 * same from run to run, and differs between two copies of one file. */
#pragma once

#include "base/base.h"

/* Whether `paths` are seen to leave memory when asked to, and are small enough to be read again
 * before each run of `seconds`. Files in a tmpfs stay, as do those that some process has mapped. */
bool pages_can_move(const Strings *paths, double seconds);
/* Drops what programs load of `paths` from the page cache, and reads it again into other pages. */
void pages_move(const Strings *paths);
