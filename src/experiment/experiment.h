/* One session: build, train, prove and measure, with everything going to the store. */
#pragma once

#include "analysis/question.h"
#include "model/study.h"
#include "store/store.h"

typedef struct {
    const Study *study;
    const char *work;   /* NULL for ready-made commands, which need no building */
    const char *output; /* a report that will be written, or NULL */
    Settings settings;
    const Question *question;
    const Strings *labels; /* the only workloads with parameters to run; NULL for all */
    bool fresh;
    double
        patience; /* seconds after which a cell with a fair number of rounds is done; 0 for none */
} Plan;

/* A variant that fails is a result, not an error. */
bool experiment_run(const Plan *plan, Store *store, GError **error);

typedef struct Experiment Experiment;

/* Only builds, warms up and proves, for callers that run the builds in their own way. */
Experiment *experiment_start(const Plan *plan, Store *store, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)
/* The Variants that take part. */
VariantList *plan_variants(const Plan *plan);
