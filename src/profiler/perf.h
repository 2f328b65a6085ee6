/* Sampling with perf. Its timer needs neither hardware counters nor root. */
#pragma once

#include "process/command.h"

/* What this user may ask of the kernel. */
typedef struct {
    bool sees_kernel; /* and so the stacks of threads that leave their CPU */
    guint buffer_bytes;
} PerfRights;

typedef struct {
    PerfRights rights;
    double tick_seconds;
    int switches_per_stack;
} Sampling;

/* Fails, with the reason, unless perf can record here. It writes in the folder `scratch`. */
bool perf_check(const char *scratch, PerfRights *rights, GError **error);
/* As dense as suits a run of that many seconds, with that much CPU time and context switches. */
Sampling perf_sampling(PerfRights rights, double seconds, double cpu_seconds, double switches);

#define PERF_READY "buildoff is recording"

/* Follows `pids` (ints) and their later children, from printing PERF_READY until SIGINT. */
Command *perf_record_command(Sampling sampling, const GArray *pids, const char *file);
