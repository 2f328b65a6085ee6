/* The builds, variants and cells of an experiment under way, which owns them all. Each stage is
 * handed those that it works on. For this folder only. */
#pragma once

#include "building/cache.h"
#include "layout/layouts.h"
#include "measure/first_run.h"
#include "schedule/backend.h"

/* A recipe that has been carried out. Several variants may run it. */
typedef struct {
    const Recipe *recipe;
    const char *problem; /* why it could not be built; else NULL */
    Failure failure;     /* the same; it names a process if a workload failed in training */
    Finished finished;
    const char *id; /* equal for builds that had the same inputs */
    Proof *proof;
    int users;
    double seconds;         /* that it took; 0 if it came from the cache */
    Layouts *layouts;       /* NULL unless it is relinked */
    const char *one_layout; /* why it cannot be; NULL until that is known */
} Build;
DEFINE_LIST(BuildList, Build)

typedef struct {
    const char *name;
    VariantResult *result; /* its `error` takes it out */
    Build *build;          /* NULL for a ready-made command, or if it has no recipe */
    RunContext context;
    Setups *setups;
    Failure failure; /* of its first run or its training, if that took it out */
} ActiveVariant;
DEFINE_LIST(ActiveVariantList, ActiveVariant)

/* One variant in one cell. */
typedef struct {
    ActiveVariant *variant;
    FirstRun *first;  /* its deployment serves all later runs too */
    OwnFileList *own; /* what it ran of its build; NULL without one */
    double expected;  /* seconds for a run under lockstep */
    /* A crash in a warm-up or at a stop, which spoils its next run; of no kind if there was none.
     */
    Failure crash;
    const char *crash_problem;
} CellVariant;
DEFINE_LIST(CellVariantList, CellVariant)

typedef struct {
    Cell cell;
    const OutputRules *rules;
    CellVariantList *variants;    /* those that have warmed up */
    const CellVariant *reference; /* for `same_output` */
    Probed probed;
    MetricSet judged;     /* by timed rounds */
    bool counts;          /* its instructions are judged too, and only valgrind can count them */
    bool needs_all_cases; /* a run of its suite failed when it was filtered */
    bool fixed_rate;      /* its own metric is then the latency */
} ActiveCell;
DEFINE_LIST(ActiveCellList, ActiveCell)

/* NULL if it has not warmed up there. */
CellVariant *cell_variant(const ActiveCell *cell, const ActiveVariant *variant);
/* Whether services that would be kept start anew for each run, after which they stop. They do where
 * their peak memory is judged, so that each round gives a sample of the same thing. They also do
 * where two variants bind one port or socket, since one would then get the other's requests. And
 * they do where a server's timers would run on while it is paused. */
bool cell_restarts_services(const ActiveCell *cell);
/* Whether the server of every variant can be given a clock of its own. True without a server. */
bool cell_keeps_own_time(const ActiveCell *cell);
/* Spoils `sample` if the workload demands the same output and it differs. */
void cell_check_output(const ActiveCell *cell, const CellVariant *variant, Sample *sample);
/* After `problem`, ends the command if a disk is so nearly full that it may be the cause. */
void variant_suspect_disk(const ActiveVariant *variant, const char *problem);
/* Takes the variant out because of `problem`. Fails instead if buildoff has been interrupted. */
bool variant_fail(Store *store, ActiveVariant *variant, const char *context, const char *problem,
                  GError **error);
