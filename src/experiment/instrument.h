/* Something that looks into each run of a round, such as a profiler. */
#pragma once

#include "layout/layouts.h"
#include "model/results.h"

typedef struct {
    const Series *series;
    int round, position; /* the round's number, and the variant's place in the series */
    /* Processes that all of the server's and of the client's descend from. 0 where there is none,
     * and for a client that is no part of what is compared. */
    int server, client;
    Layouts *layouts; /* NULL unless the variant is relinked */
} Observation;

/* Any of the functions may be NULL. If one fails, the run is not valid. */
typedef struct {
    void *data;
    /* Around the run itself: after its `prepare` and its server's start. */
    bool (*begin)(void *data, const Observation *run, GError **error);
    bool (*end)(void *data, GError **error);
    /* After a valid run, whose sample has METRIC_WORK, and may get more values. */
    bool (*collect)(void *data, const Observation *run, Sample *sample, GError **error);
    /* A shorter run is repeated between `begin` and `end` to fill this. Its sample has the sums. */
    double least_seconds;
    bool changes_layouts;

    /* Words to put before the commands, or NULL. A server then starts and stops with the run, and
     * once more with no run, after which `collect_idle` is called. */
    const Strings *wrapper;
    double slowdown; /* that they cost */
    bool (*collect_idle)(void *data, const Observation *run, GError **error);
} Instrument;
