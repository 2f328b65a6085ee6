/* Where each command's records and each series lie in a results file. One pass over the file makes
 * it, and then any run can be read without the others. */
#pragma once

#include "base/arena.h"
#include "store/lines.h"

#define STORE_FORMAT "buildoff-results"
enum { STORE_VERSION = 1 };

/* The records of one command, which reach to the next one's. */
typedef struct {
    Position start;
    const char *study_name, *study_place; /* as in Session; NULL if unknown */
    guint study_hash;                     /* of its text */
} IndexedRun;

typedef struct {
    const char *id;
    Position start;
    int64_t end;          /* past the start of its last line */
    int earlier_verdicts; /* of the series that had its key before it */
    int verdicts;
} IndexedSeries;

enum { MOST_NAMED_LINES = 5 };

typedef struct {
    Arena *arena;
    const char *path;
    int64_t size;
    const char *store_id;
    GHashTable *received;                           /* as in Results */
    GArray *runs;                                   /* of IndexedRun, oldest first; never empty */
    GHashTable *by_id, *by_key;                     /* IndexedSeries; the newest of each key */
    bool is_blank;                                  /* it has no record yet */
    int64_t named[MOST_NAMED_LINES], damaged, told; /* of damaged lines */
} StoreIndex;

/* Fails if the file is no results file, or needs a newer buildoff. `path` is for messages. */
StoreIndex *store_index_make(Arena *arena, int fd, const char *path, GError **error);
/* The first few such lines count once, however often they are read. */
void store_index_note_damage(StoreIndex *index, int64_t line);
/* Warns of those that it has not told of yet. */
void store_index_sum_up_damage(StoreIndex *index);
