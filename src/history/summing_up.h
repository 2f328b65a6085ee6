#pragma once

#include "history/search.h"

/* Puts the steps in order, and fills in the rest of the timeline. */
void search_sum_up(const Search *search);
