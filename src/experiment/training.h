/* Runs the workloads that a build trains on. */
#pragma once

#include "building/proof.h"
#include "measure/first_run.h"

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    Launcher *launcher;
    RunContext context;
    Setups *setups;
    Inputs *seen; /* gets the files that training uses */
    Trace *trace; /* of all its runs */
} Training;

/* `for_pgo` keeps the counts of setups out of the profile. */
Training *training_new(const Recipe *recipe, Launcher *launcher, Inputs *seen, bool for_pgo,
                       GError **error);
/* Stops its servers and removes its $DATA. */
void training_free(Training *training);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Training, training_free)

/* The cells of the workloads `names`. */
CellList *training_cells(Training *training, const Strings *names);
/* Lengthens its timeout by INSTRUMENTED_SLOWDOWN. */
void training_allow_for_counting(Deployment *deployment);
/* Runs one, and leaves no service running. */
FirstRun *training_run(Training *training, const Cell *cell, GError **error);

/* Where a variant that runs `recipe` as `spec` says finds its folders and variables. `arena` owns
 * the parts. */
bool run_context_for(Arena *arena, const Recipe *recipe, const RunSpec *spec, RunContext *context,
                     GError **error);
