/* Sampling with perf. Its timer needs neither hardware counters nor root. Costs are seconds. */
#pragma once

#include "process/command.h"
#include "profiler/profile.h"

/* Fails, with the reason, unless perf can record here. It writes in the folder `scratch`. */
bool perf_check(const char *scratch, GError **error);

#define PERF_READY "buildoff is recording"

/* Follows `pids` (ints) and their later children, from printing PERF_READY until SIGINT. */
Command *perf_record_command(const GArray *pids, const char *file);
bool perf_read(const char *file, const ProfileSink *sink, GError **error);
/* The same from what `perf script` printed. Changes `text`. */
void perf_parse(char *text, const ProfileSink *sink);
/* The cost of one sample. */
#define PERF_PERIOD_SECONDS 499979e-9
