/* The inside of a Deployment. For this folder only. */
#pragma once

#include "measure/services.h"

typedef struct Deployment {
    Setup *setup;
    Services *services;
    const Params *params;
    const OutputRules *rules;
    Command *client, *prepare;
    int ports_chosen; /* in the setup, when those two were made */
    int64_t copies, operations;
    double timeout;
    bool restarts;
    WarmupLength warmup;
    CrashWatch crashes;
    MemoryWay memory;
    double
        held_bytes; /* the most that was seen in the last run, or in its server's present start */
    bool kernel_misses_memory; /* in its last watched run, the kernel's peak was not that of all at
                                  once */
    bool as_written;
    bool prints_little;    /* in its last plain run */
    uint64_t output_bytes; /* likewise */
    Strings *chosen;       /* the only cases that a suite is asked for; or NULL */
    Outcome first;         /* what its first valid run printed, beside the numbers */
} Deployment;

/* Makes `client` and `prepare` anew if a port or the choice of cases has changed. */
bool deployment_update_commands(Deployment *deployment, GError **error);
