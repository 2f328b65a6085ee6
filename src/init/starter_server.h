/* Turns a server and its client, as someone would type them, into a workload. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *server, *run;
    const char *metric;     /* as it is written in a study; NULL to time the run */
    Strings *other_metrics; /* each gets a workload of its own, like this one */
    Strings *keys;          /* further lines for the workload */
    Strings *server_keys;   /* likewise */
    Strings *remarks;       /* what the user should know of it */
} FirstWorkload;

/* Changes the commands to use $PORT and short runs, and fills in the rest. `folder` is the
 * project's. */
bool starter_serve(Arena *arena, const char *folder, FirstWorkload *workload, GError **error);
