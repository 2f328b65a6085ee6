/* Finds the stored samples that a cell may go on from, or says why it must start anew. */
#pragma once

#include "experiment/active.h"

typedef struct {
    Store *store;
    const Project *project; /* NULL where nothing is kept, as for ready-made commands */
    const char *purpose;    /* NULL for verdicts */
    Settings settings;
    uint32_t seed; /* for a new series */
    bool relinks, fresh;
    MetricSet judged;
    bool simulated; /* as in Series */
} Resuming;

/* Adds its build, its way to run, and the files that its first run used. */
void inputs_add_run(Inputs *inputs, const CellVariant *entry);
/* The series for `variants` in `cell`, which becomes part of the session. A new one gets `unmoved`
 * and `long_run_from`. */
Series *series_join(const Resuming *resuming, const ActiveCell *cell,
                    const CellVariantList *variants, const Strings *unmoved, int long_run_from);
