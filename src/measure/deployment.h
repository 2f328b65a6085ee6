/* Runs one variant's workload with one combination of parameters, and makes a Sample of it. */
#pragma once

#include "measure/reading.h"
#include "measure/setup.h"
#include "measure/tally.h"

/* Called around each run: after its `prepare` and its server's start, and before that stops. */
typedef struct {
    bool (*begin)(void *data, GError **error);
    bool (*end)(void *data, GError **error);
    void *data;
} Observer;

typedef struct {
    Setup *setup;
    const Params *params;
    const OutputRules *rules;
    Command *run, *prepare;
    int port; /* that those two were made for */
    int64_t copies, operations;
    double timeout;
    const Observer *observer; /* may be NULL */
    StrayPolicy strays;
    bool prints_little;        /* in its last run */
    bool judges_server_memory; /* in place of the run's own */
    Strings *chosen;           /* the only cases that a suite is asked for; or NULL */
    uint64_t output_bytes;     /* in its last plain run */
    Outcome first;             /* what its first valid run printed, beside the numbers */
} Runner;

/* What a watched run did. Its server starts and stops with it. */
typedef struct {
    Trace *run, *prepare, *server;
} Watch;

/* `arena` owns the result. */
Runner *runner_new(Arena *arena, Setup *setup, const Params *params, const OutputRules *rules,
                   GError **error);
Watch watch_new(Arena *arena);
/* Asks a suite for only these cases, where its tool has a filter. NULL asks for all. */
void runner_choose_cases(Runner *runner, const Strings *cases);

/* These fail only if buildoff cannot go on: a bad run is a sample too. It replaces `*sample`.
 * `watch` may be NULL. */
bool runner_run(Runner *runner, Launcher *launcher, const Watch *watch, Sample *sample,
                GError **error);
/* Starts a kept server that is down, and gives it one untimed run. */
bool runner_warm_server(Runner *runner, Launcher *launcher, GError **error);

/* The two ends of a run, for lockstep.c, which does the middle of several at once. The first
 * prepares and has the server up; it fails if the run cannot take place. The second sees to the
 * server, and makes the sample, which is a bad one if there is a `*problem`. */
bool runner_begin(Runner *runner, Launcher *launcher, const Watch *watch, GError **error);
bool runner_end(Runner *runner, bool watched, Tally *tally, GError **problem, Sample *sample,
                GError **error);
