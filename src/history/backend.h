/* What a search for steps needs done. It starts no process itself. */
#pragma once

#include "model/settings.h"
#include "model/timeline.h"
#include "store/journal.h"

/* What the rounds must show of a span before they may end. */
typedef enum {
    AIM_NONE,
    AIM_SCREEN,  /* whether anything changed */
    AIM_RETRY,   /* whether the test's `lead` shows again */
    AIM_HALVE,   /* which of a test's two spans changed more */
    AIM_CONFIRM, /* whether anything changed, and by how much */
} Aim;

typedef struct {
    Commit *from, *to;
    Aim aim;
    ChangeList *changes; /* one for each track that both have; none where they are the same */
    double rank;         /* the search's own */
} Span;
DEFINE_LIST(SpanList, Span)

/* The attempt of a test that only gauges the noise. */
enum { PILOT = -1 };

/* Spans that are measured together, in rounds and on layouts that no other test has. */
typedef struct {
    SpanList *spans;
    const Change *lead; /* the suspicion that it follows, on whose track alone it looks; or NULL */
    double seconds;     /* it ends then, unless it has too few rounds to tell anything */
    bool needed;        /* even if the budget is spent */
    int attempt;        /* a later one is another test */
} SpanTest;

typedef struct {
    void *data;
    /* Sets the commit's `problem` or its `code`. */
    bool (*examine)(void *data, Commit *commit, GError **error);
    /* Fills in the spans, or else sets the `problem` of a commit. `name` tells the test from
     * others. `settled` is false if its time ran out. */
    bool (*measure)(void *data, const SpanTest *test, const char *name, bool *settled,
                    GError **error);
    /* Adds the tracks to the timeline, where no commit differed and so nothing was measured. */
    void (*list_tracks)(void *data);
    Timeline *timeline; /* owns the changes */
    Settings settings;
    /* The rest is known once a commit has worked. */
    Journal *journal;
    guint most_at_once;   /* commits in a test */
    double run_seconds;   /* that each commit adds to a round */
    double build_seconds; /* of the latest build */
    double spent;         /* on measuring, by this command */
} SearchBackend;

/* These two ask the journal first. */
bool search_backend_examine(SearchBackend *backend, Commit *commit, GError **error);
/* Sets `spoilt` if one of its commits failed, after which the test shows nothing. */
bool search_backend_measure(SearchBackend *backend, const SpanTest *test, bool *spoilt,
                            GError **error);

double search_backend_seconds_left(const SearchBackend *backend);
bool commits_are_the_same(const Commit *commit, const Commit *other);
