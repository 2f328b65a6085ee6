/* One session: builds, trains and proves variants, and measures them as policies ask, with
 * everything going to the store. A variant that fails is a result, and no error. */
#pragma once

#include "building/proof.h"
#include "experiment/plan.h"
#include "experiment/task.h"
#include "store/store.h"

typedef struct Experiment Experiment;

/* Builds, warms up and proves the plan's variants. Borrows `plan` and `store`. */
Experiment *experiment_start(const Plan *plan, Store *store, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* Does the same for one more, unless it has that name already. It takes the profile of `donor`,
 * which may be NULL, if none of that is lost. */
const VariantResult *experiment_add(Experiment *experiment, const Variant *variant,
                                    const Variant *donor, GError **error);
/* Takes the variant `name` out if it prints something else than `model` always does. */
bool experiment_hold_to_output(Experiment *experiment, const char *name, const char *model,
                               GError **error);
/* Takes out a variant that was added, and removes its build from the disk. */
bool experiment_discard(Experiment *experiment, const char *name, GError **error);

/* A series for each of the task's cells. None of its variants may have failed. */
const SeriesList *experiment_measure(Experiment *experiment, const Task *task, GError **error);
/* The same for all that is judged, be it timed or counted by valgrind. */
const SeriesList *experiment_measure_judged(Experiment *experiment, const Task *task,
                                            GError **error);
/* Measures until there are verdicts. */
bool experiment_judge(Experiment *experiment, GError **error);
/* Starts an experiment, and does that. */
bool experiment_run(const Plan *plan, Store *store, GError **error);

const Plan *experiment_plan(const Experiment *experiment);
const Session *experiment_session(const Experiment *experiment);
const CellList *experiment_cells(const Experiment *experiment);
/* NULL if no such variant takes part. */
const VariantResult *experiment_result(const Experiment *experiment, const char *name);
/* What discarding it would free. */
int64_t experiment_build_bytes(const Experiment *experiment, const char *name);

/* The rest is for variants that have not failed. */
const Proof *experiment_proof(const Experiment *experiment, const char *name);
/* The same, without a client that all variants take from the baseline. */
const Proof *experiment_studied_code(const Experiment *experiment, const char *name);
Preloading experiment_preloading(const Experiment *experiment, const char *name);
/* What its first run in `cell` gave. */
const Sample *experiment_first_sample(const Experiment *experiment, const char *name,
                                      const Cell *cell);
/* How long it takes to run it once in each cell. */
double experiment_run_seconds(const Experiment *experiment, const char *name);
/* Changes with anything that its build or its first runs depended on. */
char *experiment_key(const Experiment *experiment, const char *name);
