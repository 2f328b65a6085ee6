/* Adds up the copies of one run into a Sample. */
#pragma once

#include "measure/reading.h"
#include "model/sample.h"
#include "process/launcher.h"

typedef struct {
    Sample sample;
    int copies;
    int64_t started_ns, ended_ns;
    double read_sum; /* of the metric, where the output holds it */
    int results_in_output;
} Tally;

Tally tally_start(void);
/* Fails, and sets the sample's status, if this copy's run is not valid. */
bool tally_add(Tally *tally, const Launch *launch, const Reading *reading, GError **error);
/* For a server that ends by itself, whose end is part of the run. */
void tally_add_server(Tally *tally, const JobResult *result);
Sample tally_finish(const Tally *tally, const Metric *metric, double operations);
