/* The processes of a workload, each with its role. */
#pragma once

#include "base/arena.h"

typedef enum {
    ROLE_SETUP,   /* a step that runs once */
    ROLE_PREPARE, /* a step before each run */
    ROLE_SERVICE, /* it stays up while the client runs; the server is one */
    ROLE_CLIENT,  /* a run lasts as long as it does */
} Role;

/* The names of the processes that a workload's own keys give. Only the server is a service. */
#define SETUP_NAME "setup"
#define PREPARE_NAME "prepare"
#define SERVER_NAME "server"
#define CLIENT_NAME "run"

typedef enum { STOP_BY_SIGNAL, STOP_BY_COMMAND, STOP_BY_ITSELF } StopKind;

typedef struct {
    const char *name;
    Role role;
    const char *command;
    const char *cpus; /* that it is pinned to; or NULL */

    /* The rest is a service's. */
    bool measured; /* its CPU time, memory and profile count as the server's */
    const char *port_variable, *data_variable;
    const char *ready_port, *ready_log, *ready_command; /* exactly one */
    StopKind stop;
    int stop_signal;
    const char *stop_command;
    bool for_each_run; /* then so are all that start after it */
    double timeout;    /* for starting, and again for stopping */
} ProcessSpec;
/* In the order in which they start. */
DEFINE_LIST(ProcessSpecList, const ProcessSpec)

/* Appends a step or the client, unless `command` is NULL. `arena` owns it. */
ProcessSpec *processes_add(Arena *arena, ProcessSpecList *processes, Role role,
                           const char *command);
/* The first with that role, or NULL. `processes` may be NULL. */
const ProcessSpec *processes_find(const ProcessSpecList *processes, Role role);
/* Its command, or NULL. */
const char *processes_command(const ProcessSpecList *processes, Role role);
/* What a sentence calls a service: "the server", or "the service 'cache'". */
char *service_for_people(const ProcessSpec *service);
