/* What `bisect` and `history` found. */
#pragma once

#include "model/params.h"
#include "stats/estimate.h"

typedef struct Commit Commit;
DEFINE_LIST(CommitList, Commit)

enum { SHORT_HASH = 10 };

struct Commit {
    const char *id, *subject;
    bool outside; /* it only borders on the range, and has no parents here */
    CommitList *parents;
    int order; /* above that of its ancestors */
    /* One of these two is set once it has been tried. */
    const char *problem; /* why it cannot be measured */
    const char *code;    /* equal for commits that are the same */
};

/* One judged metric of one case of a cell. */
typedef struct {
    const char *label;
    const char *cell; /* its label */
    const char *workload;
    Params *params;
    const char *case_name; /* or NULL */
    const char *metric, *unit;
    bool higher_is_better;
} Track;
DEFINE_LIST(TrackList, const Track)

/* From one commit to another, measured in shared rounds. */
typedef struct {
    const Commit *from, *to;
    const Track *track;
    Ratio ratio;
    CommitList *candidates; /* for a step: all that may have caused it, oldest first */
    const Commit *merge;    /* for a step on a branch: what brought it into the range's own line */
} Change;
DEFINE_LIST(ChangeList, Change)

typedef struct {
    Arena *arena;
    bool is_history;
    const char *range;   /* as it was typed */
    int length;          /* in commits */
    CommitList *commits; /* those that were tried, or are candidates; oldest first */
    TrackList *tracks;
    GHashTable *tracks_by_key;
    ChangeList *steps;     /* confirmed, oldest first */
    ChangeList *unsettled; /* seen, and neither confirmed nor ruled out */
    ChangeList *levels;    /* from the first commit that could be measured, oldest first */
    /* The largest other change that may lie between neighbouring measured commits, as a fraction.
     */
    double resolution;
} Timeline;

/* `arena` owns the result. */
Timeline *timeline_new(Arena *arena);
/* The timeline's own track that is like `wanted`, whose `cell` may be NULL. */
const Track *timeline_track(Timeline *timeline, Track wanted);
/* The timeline owns the copy. */
Change *timeline_keep(Timeline *timeline, Change change);
bool change_is_loss(const Change *change);

/* Its track and ratio. */
json_t *change_to_json(const Change *change);
/* NULL if it names no track. */
Change *change_from_json(Timeline *timeline, const json_t *object);
/* The members of a report, which are also what is stored. */
json_t *timeline_to_json(const Timeline *timeline);
Timeline *timeline_from_json(Arena *arena, const json_t *object);
