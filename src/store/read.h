/* Reading a results file, which is only data: nothing in it is ever run. */
#pragma once

#include "model/results.h"

#define STORE_FORMAT "buildoff-results"
enum { STORE_VERSION = 1, MAX_STORE_BYTES = 512 << 20 };

/* Is called after each run that has something to report, oldest first, while the results are as
 * they were then. `runs` are those of results_last_runs. False ends the reading there. */
typedef struct {
    bool (*visit)(void *data, const HostRunList *runs);
    void *data;
} RunVisitor;

/* `visitor` may be NULL. A damaged line is skipped with a warning, and costs only what it held. */
bool results_read(Results *results, const char *path, const RunVisitor *visitor, GError **error);
/* The same for the `content` of the file at `path`. */
bool results_parse(Results *results, const GString *content, const char *path, GError **error);
