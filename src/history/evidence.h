/* How much a search makes of a measured change. */
#pragma once

#include "history/search.h"

/* As a log ratio. */
double search_margin(const Search *search);
/* The ends of its interval as log ratios, signed so that `direction` is a rise. */
double change_least(const Change *change, const Change *direction);
double change_most(const Change *change, const Change *direction);

/* Worth another look. */
bool change_is_suspect(const Search *search, const Change *change);
/* Worth building commits for. `change` may be NULL. */
bool change_is_sure(const Search *search, const Change *change);
/* NULL if none is suspect. */
const Change *changes_strongest(const Search *search, const ChangeList *changes);

/* Those of a span's changes that are steps, if its rounds were fresh. */
ChangeList *span_confirmed(const Search *search, const Span *span);
/* NULL if it has none on that track. */
Change *span_change(const Span *span, const Track *track);
/* From oldest first, to the sure changes and then those that their surroundings bear out. */
void spans_rank(const Search *search, SpanList *spans);
