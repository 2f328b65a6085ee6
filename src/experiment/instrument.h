/* Something that looks into each run of a round, such as a profiler. */
#pragma once

#include "layout/layouts.h"
#include "measure/run_options.h"
#include "model/results.h"

typedef struct {
    const Series *series;
    int round, position; /* the round's number, and the variant's place in the series */
    Layouts *layouts;    /* NULL unless the variant is relinked */
} Observation;

/* Any of the functions may be NULL. If one fails, the run is not valid. */
typedef struct {
    Observer observer; /* the other functions get its `data` too */
    /* After a valid run, whose sample has METRIC_WORK, and may get more values. */
    bool (*collect)(void *data, const Observation *run, Sample *sample, GError **error);
    /* A shorter run is repeated between the observer's calls to fill this. Its sample has the sums.
     */
    double least_seconds;
    bool changes_layouts;

    /* Words to put before the commands, or NULL. Services then start and stop with the run, and
     * once more with no run, after which `collect_idle` is called. */
    const Strings *wrapper;
    double slowdown; /* that they cost */
    bool (*collect_idle)(void *data, const Observation *run, GError **error);
} Instrument;
