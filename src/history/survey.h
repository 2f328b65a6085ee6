/* The first look at a line of commits: as many as can be afforded, each against its neighbours. */
#pragma once

#include "history/search.h"

/* Sets the line's `spans` and `whole`, and for the range's own line the search's levels. */
bool survey(Search *search, Line *line, GError **error);
