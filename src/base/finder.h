/* Collects the matches of a pattern in a stream that arrives in overlapping pieces. */
#pragma once

#include "base/base.h"

typedef struct {
    const GRegex *regex; /* NULL finds nothing */
    bool whole_lines;    /* keep the line that matched, and not the first group */
    Strings *found;      /* the latest matches; NULL until there is one */
} Finder;

/* The first `repeated` bytes of `text` have been seen before. */
void finder_feed(Finder *finder, const char *text, size_t size, size_t repeated);
/* NULL if nothing matched. */
const char *finder_last(const Finder *finder);
void finder_clear(Finder *finder);
