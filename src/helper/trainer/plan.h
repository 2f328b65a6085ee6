/* One training run of an export, as its script describes it in pairs of arguments. */
#pragma once

#include "helper/protocol.h"
#include "helper/support.h"

/* The texts are as they were given, and NULL where they were not. */
typedef struct {
    const char *name, *start, *port_variable, *data_variable, *data;
    const char *ready_port, *ready_log, *ready_command, *stop_command;
    const char *stop_signal; /* a number; NULL if it ends by itself */
    const char *start_seconds, *stop_seconds, *pause_seconds, *rest_seconds;
    const char *measured; /* not NULL if it is */
} PlannedService;

typedef struct {
    const char *folder; /* gets $DATA, as "data", and the logs */
    const char *user, *setup, *prepare, *run, *copies, *input, *timeout;
    const char *after_run;                 /* a bash script, for while the services are still up */
    List step_variables;                   /* NAME=VALUE, for all but the services and the client */
    PlannedService services[MAX_SERVICES]; /* in the order of starting */
    int service_count;
} TrainingPlan;

/* A key is the name of a member above. `service NAME` begins the keys of a service, and
 * `step_variable` may be repeated. An empty value counts as none. Exits if a key is unknown. */
TrainingPlan plan_read(int count, char **arguments);
