/* What a command asks of an experiment. */
#pragma once

#include "analysis/question.h"
#include "model/study.h"

typedef struct {
    const Study *study;
    const char *work;           /* NULL for ready-made commands, which need no building */
    const char *output;         /* a report that will be written, or NULL */
    const Strings *command;     /* that asks for it, for the report; or NULL */
    const Revisions *revisions; /* that `compare` was given; or NULL */
    Settings settings;
    const Question *question;
    const Strings *labels; /* the only cells to run; NULL for all */
    /* Workloads where it is only asked whether a loss is within the study's `max_loss`; or NULL. */
    const Strings *guards;
    bool fresh;
    double
        patience; /* seconds after which a cell with a fair number of rounds is done; 0 for none */
} Plan;

bool plan_measures(const Plan *plan, const Workload *workload);
/* Those that take part. */
VariantList *plan_variants(const Plan *plan);
