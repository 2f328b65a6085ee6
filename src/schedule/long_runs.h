/* The runs that earn a cell its shortcuts. A server is restarted every few runs, and a suite is
 * shortened, because many short runs give a sharper answer. But a cache may take a while to fill, a
 * snapshot may come only now and then, and a benchmark may merge its log only when it is long. So
 * each server also gets one long start, and each suite is also run as its user wrote it.
 *
 * They come last, and so can have what the other rounds did not need of the budget. Those rounds
 * leave them a share of it in any case. analysis/long_runs.h compares the two kinds. */
#pragma once

#include "schedule/policy.h"

/* The Series.long_run_from of a cell with so many variants. A quick look needs no long run, but may
 * later be resumed. `settings` may be NULL. */
int long_run_needed_from(LongRun kind, guint variants, const Settings *settings);
/* What the other rounds may still take of the budget in `settings`. */
double long_runs_leave(const CellStateList *cells, const Settings *settings);

/* A long start ends at `uptime`, or when its `seconds` are spent and `least_uptime` is reached. */
typedef struct {
    double uptime;       /* that each variant's long start is to reach; 0 for a suite */
    double seconds;      /* that it may take in all */
    double least_uptime; /* that it reaches even if that takes longer */
    bool is_due;
} LongPlan;

/* For a cell whose other rounds are done. Those before it in `cells` have had their long runs. */
LongPlan long_run_plan(const CellStateList *cells, const CellState *cell, const Settings *settings);
/* Whether the short start with that number should go on until FAIR_UPTIME. One long start checks
 * no finer than its own luck, while many short ones claim far more than that. */
bool extension_is_due(const CellStateList *cells, const CellState *cell, int start,
                      const Settings *settings);
/* Whether its long runs so far say something else than its other rounds, and more would tell what.
 */
bool long_run_is_open(const CellState *cell);
/* Whether a relinked cell needs a round, or one more, on the programs as they were built. Relinking
 * erases a gain that comes from the order of code. `settings` may be NULL. */
bool as_built_is_due(const CellState *cell, const Settings *settings);
/* The least over the variants, in the last round; NaN if all of them failed in it. */
double last_uptime(const Series *series);
