/* Words for what keeps a comparison from a verdict, or makes its interval wider. */
#pragma once

#include "analysis/findings.h"

/* A clause that names the cause, as in "new failed in 5 of 15 runs, and old in 0"; or NULL.
 * `arena` owns it. */
const char *comparison_doubt(Arena *arena, const Comparison *comparison);
/* The same for a variant that pair_variant_fails, whatever its verdict. */
const char *comparison_failures(Arena *arena, const Comparison *comparison);
/* A note for each kind of doubt that some judged comparison has. */
void notes_on_doubts(Analysis *analysis);
