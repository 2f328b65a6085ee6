/* The jobs that a launcher has been given, and the waiting for what happens to them. */
#pragma once

#include "helper/launcher/job.h"

#define NEVER INT64_MAX
/* A process that ends this soon after its job is counted as part of it. */
#define STRAY_GRACE_NS INT64_C(100000000)

enum { MAX_JOBS = 4096 };

typedef struct {
    int socket;  /* to whoever gives the orders; negative for nobody */
    int signals; /* a signalfd */
    bool has_counters;
    Request request;     /* `jobs` is 0 between batches */
    Job *jobs;           /* in shared memory */
    bool asked_to_stop;  /* by REQUEST_STOP */
    RequestKind asked;   /* REQUEST_PAUSE or REQUEST_RESUME until that is done; else REQUEST_RUN */
    pid_t side_launcher; /* a child that runs a service's `ready` or `stop` now, or 0 */
    int orphan_status;   /* of the last process to end, unless that was a job */
} Launcher;

/* Makes this process a launcher: it adopts the orphans of its jobs, and ends them when it ends. */
Launcher launcher_become(int socket);
/* Kills every descendant, and exits. */
_Noreturn void launcher_shut_down(void);
/* Sleeps until something happens, or until `deadline`, and reaps what has ended. True when
 * `request` has become a new one, whose jobs are still to be received. */
bool launcher_wait(Launcher *launcher, int64_t deadline);
/* Sends the state to whoever gives the orders. */
void launcher_tell(const Launcher *launcher, ServiceState state);
/* Call before the jobs start. */
void batch_begin(const Launcher *launcher);
/* Runs the jobs of a REQUEST_RUN to their ends, and fills in their results. */
void batch_run(Launcher *launcher);
