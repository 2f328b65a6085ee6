/* What a schedule works on, and what it needs done. */
#pragma once

#include "schedule/long_runs.h"
#include "store/store.h"

/* What a variant's watched first run showed. */
typedef struct {
    double seconds;
    bool idles;
    uint64_t output_hash;
} FirstLook;

/* What probing found. It holds for the workload, and so spares later schedules the probes. */
typedef struct {
    bool done;
    const char *objection; /* NULL if it may be sliced */
    bool parallel;         /* a plain run used several CPUs */
    double slice;          /* that suits it, unless it runs on one CPU */
} Probed;

typedef struct {
    CellState state;
    void *handle;           /* the backend's */
    const FirstLook *looks; /* for each of the series' variants */
    const char *obstacle;   /* why it must not be sliced; or NULL */
    Probed *probed;
    const void *setup; /* equal for cells that share their servers */
    bool has_server, keeps_servers;
    bool needs_own_cpus; /* as far as the study and the first runs show */
    bool prints_metric, is_suite;
    bool prints_any_number; /* and not that of a known load generator, which tells on its clock */
    int start;              /* of its kept servers; the schedule's own */
    bool closes;            /* its next round ends its long start; the schedule's own */
    bool wants_checks;      /* after every round; the schedule's own */
    int *bad_streaks;       /* for each variant; the schedule's own */
} ScheduledCell;
DEFINE_LIST(ScheduledCellList, ScheduledCell)

typedef struct {
    RoundKind kind;
    Design design;
    int layout, start;
    bool closes;             /* it is the last of a long start */
    Slicing slicing;         /* under lockstep */
    const double *stretches; /* of the slices, by position; NULL to leave them to the backend */
    const int *order;        /* positions in the series */
    int count;
} RoundPlan;

typedef struct {
    void *data;
    /* Adds the round to the cell's series. A run that fails is a sample, and no error. */
    bool (*run_round)(void *data, const ScheduledCell *cell, const RoundPlan *plan, GError **error);
    /* No server is running. It is called only if some variant is relinked. Layout 0 is the
     * one that the builds made themselves. */
    bool (*change_layout)(void *data, int layout, GError **error);
    double (*relink_seconds)(void *data);
    /* These two are called only for cells that keep servers. */
    bool (*start_servers)(void *data, const ScheduledCell *cell, bool is_long, GError **error);
    bool (*stop_servers)(void *data, const ScheduledCell *cell, GError **error);
    /* Whether the last round has shown that its servers cannot be paused, because of their timers.
     * If so, it stops them, and from now on starts them anew for each run. May be NULL. */
    bool (*gives_up_pauses)(void *data, const ScheduledCell *cell);
    /* For LONG_STARTS_IN_TURN. Adds a round for each run of those starts. */
    bool (*run_long_starts)(void *data, const ScheduledCell *cell, const RoundPlan *plan,
                            LongPlan goal, GError **error);
    /* For a cell on one CPU. May shorten `slicing->seconds`. It costs about SLICE_TRIAL_ROUNDS
     * rounds of two variants. */
    bool (*try_slices)(void *data, const ScheduledCell *cell, Slicing *slicing, GError **error);
} Backend;

enum { SLICE_TRIAL_ROUNDS = 9 };

typedef struct {
    Store *store;
    Policy policy;
    Backend backend;
    Design design; /* as asked for */
    int layouts;   /* likewise */
    const ScheduledCellList *cells;
} Schedule;
