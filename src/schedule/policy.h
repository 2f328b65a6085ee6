/* What a command wants measured. A policy sees results, and says which cells and variants need
 * more rounds. It starts no process, and knows nothing of layouts, slices, servers or resuming. */
#pragma once

#include "model/results.h"

/* Enough to show the size of the noise. */
enum { FAIR_ROUNDS = 10 };

/* What a cell needs to earn its shortcuts, once its other rounds are done. */
typedef enum {
    LONG_NONE,
    LONG_START,          /* of its servers, all at once */
    LONG_STARTS_IN_TURN, /* of servers that cannot be up together */
    LONG_AS_WRITTEN,     /* rounds of its suite, not shortened or filtered */
} LongRun;

typedef struct {
    Series *series;
    const char *label;
    bool *out;           /* for each of the series' variants: it is not run again */
    Strings *open_cases; /* the only ones of a suite that need more rounds; NULL for all */
    LongRun long_run;
    bool done;
} CellState;
DEFINE_LIST(CellStateList, CellState)

typedef struct {
    void *data;
    /* May set `done`, `out` and `open_cases` anywhere. It is called for each cell before any round,
     * and then after each round that counts, with that round's cell as `latest`. */
    void (*review)(void *data, const CellStateList *cells, CellState *latest);
    /* Tells the user that a round of `next` begins. */
    void (*announce)(void *data, const CellStateList *cells, const CellState *next);
    /* About how many more rounds `cell` will get; NULL if they are always few. */
    double (*rounds_left)(void *data, const CellStateList *cells, const CellState *cell);
    int rounds;   /* the least that each cell gets if all goes well; or AUTOMATIC */
    bool screens; /* no verdict rests on its rounds, so they need no checks and repeats */
    /* Its long runs come out of this budget, and follow its `uptime`. NULL if it has none. */
    const Settings *settings;
} Policy;
