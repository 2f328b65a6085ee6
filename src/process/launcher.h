/* The helper process that starts, times and ends commands. Whatever it started dies with it, and it
 * dies with buildoff. */
#pragma once

#include "base/failure.h"
#include "process/capture.h"
#include "process/command.h"
#include "process/run_clock.h"
#include "process/trace.h"

typedef struct Launcher Launcher;

/* A launch's part in lockstep. Neighbours with the same `group` share slices, and all of these. */
typedef struct {
    int group;
    double slice, expected; /* seconds at a time, and in all */
    GroupServices services;
    bool shares_placement; /* its threads wake where those of the group before it ran */
    bool watches_waits;    /* see JobResult */
    const RunClock *clock; /* or NULL */
} Turn;

/* One run of a command. Everything in it is borrowed. */
typedef struct {
    Command *command;
    Capture *out, *err; /* the same one takes both streams; NULL sends both to `log` */
    int log;
    Trace *trace; /* non-NULL to watch the run; of a run's launches, only the first may ask */
    Turn turn;
    JobResult result;
} Launch;

typedef struct {
    Launch *launches;
    int count;
    StrayPolicy strays;
    bool lockstep;
    int pause_slices; /* after each slice, nothing runs for this many times as long */
    bool counters;
    bool prints_little; /* its output is expected to fit in the pipes */
    double timeout;     /* seconds, or 0 */
} Batch;

Launcher *launcher_new(GError **error);
/* Kills all that still runs, and waits until it is gone. */
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)

/* After any error in these, the launcher is good only for freeing. */
bool launcher_run(Launcher *launcher, Batch *batch, GError **error);
/* Starts a service, as REQUEST_SERVE describes. `batch` must last until the launcher is freed. */
bool launcher_serve(Launcher *launcher, Batch *batch, const ServiceRules *rules, GError **error);
/* Waits for a change in the service's `state`: up to `seconds`, or without end if that is negative.
 * Once it is no longer up, the batch has its results. */
bool launcher_follow(Launcher *launcher, double seconds, ServiceState *state, GError **error);
/* Pauses or resumes the service, and waits as launcher_follow does until that is done. */
bool launcher_pause(Launcher *launcher, bool paused, ServiceState *state, GError **error);
/* The same for a launcher that has no service, but keeps what its jobs have left running. */
void launcher_pause_strays(Launcher *launcher, bool paused);
void launcher_ask_to_stop(Launcher *launcher);
int launcher_pid(const Launcher *launcher);

/* How the launch went wrong, with no process named; FAILURE_NONE if it did not. */
Failure launch_failure(const Launch *launch);
/* The same in words, as in "exited with status 2"; or NULL. */
char *launch_problem(const Launch *launch);

/* How many launches have failed so far in which a process got SIGKILL, though not for a timeout.
 * That is how a machine that lacks memory ends one, so such a failure says nothing of the program.
 */
int launcher_kills(void);
