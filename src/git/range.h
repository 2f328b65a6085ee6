/* The commits between two revisions, and how they descend from each other. */
#pragma once

#include "model/timeline.h"

enum { MAX_RANGE = 10000 };

/* All that a range is made from, and so all that another machine needs. */
typedef struct {
    bool is_history;
    const char *typed;
    const char *start; /* its hash; NULL for a range that begins with the first commit */
    const char *log;   /* newest first: "MARK HASH PARENT...\tSUBJECT", with - just outside it */
} RangeText;

typedef struct {
    RangeText text;
    CommitList *commits; /* oldest first, with those just outside it */
    CommitList *line;    /* from its start to its end, by first parents where there is a choice */
    int length;
} Range;

/* `arena` owns the results. `from` may be NULL. */
Range *range_read(Arena *arena, const char *folder, const char *from, const char *to,
                  GError **error);
Range *range_parse(Arena *arena, RangeText text, GError **error);

/* The set of `commit` and its ancestors. */
GHashTable *commit_ancestry(const Commit *commit);
/* Those that `to` has and `from` lacks, oldest first. */
CommitList *range_between(const Range *range, const Commit *from, const Commit *to);
/* The branch that ends in `tip`, from where it left the commits in `known`. */
CommitList *commit_branch(Commit *tip, GHashTable *known);
