/* Runs a batch of jobs a slice at a time. Jobs of one group share their slices, with each other
 * and with their services. */
#pragma once

#include "helper/launcher/job.h"

/* What the launcher does for it. */
typedef struct {
    void *data;
    void (*start)(void *data, Job *job);
    /* Sleeps until a job may have ended, or until `deadline`. */
    void (*wait)(void *data, int64_t deadline);
    /* Returns once the job has ended. */
    void (*time_out)(void *data, Job *job);
} JobControl;

/* Returns when all of `jobs` have ended, and every service runs again. */
void lockstep_run(const Request *request, Job *jobs, JobControl control);
/* Continues all that is stopped, for a launcher that must end in mid-batch. */
void lockstep_abandon(void);
