/* What the steps of an experiment share, with each other and with those who borrow its builds. */
#pragma once

#include "build/layouts.h"
#include "experiment/experiment.h"
#include "measure/runner.h"

/* A variant that takes part. */
typedef struct {
    const char *name;
    VariantResult *result; /* its `error` takes it out */
    const Recipe *recipe;  /* NULL for a ready-made command */
    const Recipe *donor;   /* whose profile it may take; or NULL */
    RunContext context;
    SetupList *setups;
    Trace *setup_trace;
    Proof *proof;
    Layouts *layouts; /* NULL while it has only one */
    int layout;       /* the one in place */
} Entrant;
DEFINE_LIST(EntrantList, Entrant)

/* An entrant in a contest. */
typedef struct {
    Entrant *entrant;
    Runner *runner;
    Watch watch;
    bool watched; /* whether a watched run succeeded */
    Sample warmup;
    OwnFileList *own; /* the OwnFiles that it ran */
    double expected;  /* seconds for a run under lockstep */
    int bad_streak;
} Seat;
DEFINE_LIST(SeatList, Seat)

/* One workload with one combination of parameters. */
typedef struct {
    const Workload *workload;
    Params *params;
    const char *label;
    const OutputRules *rules;
    SeatList *seats;       /* once there is a series, in the order of its variants */
    const Seat *reference; /* for `same_output` */
    Series *series;
    bool done;
} Contest;
DEFINE_LIST(ContestList, Contest)

struct Experiment {
    Arena *arena;
    const Plan *plan;
    Store *store;
    Launcher *launcher;
    Project *project;
    EntrantList *entrants;
    ContestList *contests;
    bool profiles_stay_home; /* a borrowed one was seen to lose counts */
    uint32_t seed;
    int layout;           /* for the rounds under way; 0 for the builds as they are */
    double charged_until; /* all time since then goes to the next round */
};

/* Builds, warms up and proves one more variant, whose failure is in its result. It takes the
 * profile of `donor`, which may be NULL, if none of that is lost. */
Entrant *experiment_admit(Experiment *experiment, const Variant *variant, const Recipe *donor,
                          GError **error);
/* NULL if it has none. */
Seat *contest_seat(const Contest *contest, const Entrant *entrant);

/* Takes the entrant out because of `*problem`. Fails instead if buildoff has been interrupted. */
bool entrant_fail(Experiment *experiment, Entrant *entrant, const char *context, GError **problem,
                  GError **error);
/* Stops its servers and removes its $DATA. */
void entrant_leave_setups(Entrant *entrant);
