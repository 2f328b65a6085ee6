/* The product's own schedule and policies, over a Backend that makes up its samples. */
#pragma once

#include "analysis/question.h"
#include "schedule/schedule.h"

typedef struct Simulation Simulation;

/* Fills in one run, which takes a second of one CPU unless it says otherwise. */
typedef void SimulatedRun(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                          Sample *sample);

struct Simulation {
    Arena *arena;
    Store *store;
    ScheduledCellList *cells;
    SimulatedRun *run;
    void *data;
    double relink_seconds;
    double idle_cpus; /* of the machine in a round, as its runs leave this */
    /* All that the schedule asked for: "L3" is layout 3; "+0" and "-0" start and stop the servers
     * of cell 0; "m0", "c0", "r0" and "p0" are its rounds, by the first letter of their role. */
    GString *log;
};

/* The variants are a, b, c and so on. The store is in the folder `work`, or for NULL in memory. */
Simulation *simulation_new(const char *work, int variants, Settings settings);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* One that may be sliced, unless it is given an obstacle. */
ScheduledCell *simulation_add_cell(Simulation *simulation, bool relinked);
void simulation_run(Simulation *simulation, Policy policy);
/* With the policy of `buildoff run`. */
void simulation_run_to_verdicts(Simulation *simulation);
/* Every variant against the first. */
const Question *simulation_question(Simulation *simulation);

/* Noise with a mean of 0 and an SD of 1. */
double simulation_normal(GRand *dice);
