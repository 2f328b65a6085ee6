/* One start of a service, until all of its processes are gone. */
#pragma once

#include "model/study.h"
#include "process/launcher.h"

typedef struct Service Service;

/* Only `ready` and `stop` may be NULL, and `port` 0, where the spec has no use for them. */
typedef struct {
    const ProcessSpec *spec;
    Command *start, *ready, *stop; /* the service takes these */
    int port;
    double start_seconds, stop_seconds;
    double pause_seconds, rest_seconds; /* see ServiceRules */
    bool has_clock; /* of its own, which stands still while it is paused or sliced */
    const char *log;
    /* Of `start`, and of the other two commands. They may be NULL, and are filled at its end. */
    Trace *trace, *side_trace;
} ServicePlan;

/* Returns once the service is ready. */
Service *service_start(ServicePlan plan, GError **error);
/* Fails, quoting its log, if it has ended when it should not. */
bool service_check(Service *service, Phase phase, GError **error);
/* A paused service uses no CPU, and sees no time pass if it has a clock. Stopping it resumes it. */
void service_pause(Service *service, bool paused);
/* The id of its clock, or -1. */
int service_clock(const Service *service);
/* See run_clock_take_crash. It is seen only with a clock. */
int service_take_crash(Service *service);
/* Whether its timers stand still with it, as far as that has been seen. */
bool service_keeps_own_time(Service *service);
/* Stops it in its own way, and with SIGKILL after the time limit. Fails if
 * it crashed, or did not end by itself where it should. */
bool service_stop(Service *service, GError **error);
ServiceState service_state(const Service *service);
/* Valid after service_stop. */
const JobResult *service_result(const Service *service);
/* A process that all of the service's descend from. */
int service_ancestor(const Service *service);
/* How long it may take to end by itself after a run; 0 if it does not. */
double service_seconds_to_end(const Service *service);
/* Kills what still runs. */
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)
