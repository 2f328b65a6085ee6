/* One command in the launcher, from its request to its result. */
#pragma once

#include "helper/launcher/counters.h"
#include "helper/protocol.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

typedef struct {
    JobRequest request;
    int fds[JOB_FD_COUNT];
    char *strings;
    char **words; /* folder, program, arguments, NULL, variables, NULL */
    pid_t pid;    /* 0 until it starts; also its process group */
    bool ended;
    bool counted;
    Counters counters;
    int64_t running_since; /* 0 while it is stopped */
    JobResult result;
} Job;

/* False when buildoff has gone. */
bool job_receive(Job *job, int socket);
/* `job` must lie in shared memory, where the child leaves the cause if it cannot start. */
void job_start(Job *job, bool with_counters);
/* Its time goes on once `running_since` is set again. */
void job_stop_clock(Job *job, int64_t when);
/* Call while the job's process is a zombie. */
void job_read_queue_time(Job *job);
void job_add_usage(Job *job, const struct rusage *usage);
void job_end(Job *job, int wait_status, int64_t when);
void job_clear(Job *job);

/* An empty mask changes nothing. */
bool pin_self(const uint64_t mask[CPU_MASK_WORDS]);
