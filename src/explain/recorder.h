/* The Instrument that has perf follow each run, and saves the run's stacks. */
#pragma once

#include "explain/usage.h"
#include "measure/service.h"
#include "profiler/perf.h"
#include "profiler/recording.h"

typedef struct {
    const char *folder;
    Sampling sampling;
    double poll_seconds; /* 0 for none */
    /* The rest starts as zeros. */
    Observed observed;
    Service *perf;
    WaitPoller *poller;
    UsageWatch watch;
} Recorder;

/* Borrows `recorder`. */
Instrument recorder_instrument(Recorder *recorder);
void recorder_clear(Recorder *recorder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, recorder_clear)
/* With the addresses of the code as it was built, whatever layout ran. */
Stacks *recorder_load(const Recorder *recorder, const Series *series, int round, int position,
                      GError **error);
