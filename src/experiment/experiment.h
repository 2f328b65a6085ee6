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
    bool fresh;
    double
        patience; /* seconds after which a cell with a fair number of rounds is done; 0 for none */
} Plan;

/* A variant that fails is a result, not an error. */
bool experiment_run(const Plan *plan, Store *store, GError **error);
