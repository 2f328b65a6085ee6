/* A search under way. For this folder only. */
#pragma once

#include "git/range.h"
#include "history/backend.h"

typedef struct {
    SearchBackend *backend;
    Timeline *timeline;
    const Range *range;
    GHashTable *levels; /* for commits of the range's own line, their Span from its start */
    Commit *start;      /* the first of that line that works */
    ChangeList *others; /* between neighbouring measured commits, and no steps */
    TrackList *found;   /* the track of each confirmed change so far */
    int refuted;        /* how many suspicions were not confirmed */
    int pending;        /* sure changes that wait their turn, and need a share of the budget */
    bool spoilt;        /* a commit that had worked has failed, so the search must start over */
} Search;

/* A line of descent, oldest first. */
typedef struct {
    const CommitList *commits;
    GHashTable *known; /* for a merged branch, the commits that the merge had already; else NULL */
    SpanList *spans;   /* between the commits that the survey measured */
    Span *whole;       /* from end to end; NULL unless both can be measured */
} Line;

/* Adds it to `spans`. */
Span *search_add_span(const Search *search, SpanList *spans, Commit *from, Commit *to, Aim aim);
/* Fails with no error if that spoils the search. */
bool search_measure(Search *search, SpanTest test, GError **error);
