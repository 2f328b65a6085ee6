/* Other layouts of what BOLT has made. It works anew, with the same counts, on a relink with gaps,
 * which moves the code that it leaves alone. Further gaps go between the functions that it orders.
 */
#pragma once

#include "building/link.h"

typedef struct Rebolt Rebolt;

/* NULL if BOLT did not work on `link`. `arena` owns the result. */
Rebolt *rebolt_find(Arena *arena, const Recipe *recipe, const Link *link);
/* The link as it was before. */
const Link *rebolt_link(const Rebolt *rebolt);
/* Replaces `path`, a repeat of that link with its relocations. Fails if the counts no longer fit.
 */
bool rebolt_apply(const Rebolt *rebolt, const char *path, GRand *random, GError **error);
