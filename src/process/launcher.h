/* The helper process that starts, times and ends commands. Whatever it started dies with it, and it
 * dies with buildoff. */
#pragma once

#include "process/capture.h"
#include "process/command.h"
#include "process/trace.h"

typedef struct Launcher Launcher;

/* One run of a command. Everything in it is borrowed. */
typedef struct {
    Command *command;
    Capture *out, *err; /* the same one takes both streams; NULL sends both to `log` */
    int log;
    Trace *trace; /* non-NULL to watch the run; only the first launch of a batch may ask */
    double slice, expected; /* under lockstep: seconds at a time, and in all */
    JobResult result;
} Launch;

typedef struct {
    Launch *launches;
    int count;
    StrayPolicy strays;
    bool lockstep;
    bool counters;
    bool prints_little; /* its output is expected to fit in the pipes */
    double timeout;     /* seconds, or 0 */
} Batch;

Launcher *launcher_new(GError **error);
/* Kills all that still runs, and waits until it is gone. */
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)

/* `batch` must last until it is done or the launcher is freed. After any error here the launcher
 * is good only for freeing. */
bool launcher_start(Launcher *launcher, Batch *batch, GError **error);
/* Waits up to `seconds`, or without end if that is negative. */
bool launcher_wait(Launcher *launcher, double seconds, bool *done, GError **error);
bool launcher_run(Launcher *launcher, Batch *batch, GError **error);
void launcher_signal(Launcher *launcher, int signal);
int launcher_pid(const Launcher *launcher);

/* How the launch went wrong, as in "exited with status 2"; NULL if it did not. */
char *launch_failure(const Launch *launch);
