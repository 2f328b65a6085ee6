/* Where one variant meets one workload: its $DATA, its $PORT, its setup and its server. */
#pragma once

#include "measure/service.h"

/* What a variant brings to its workloads. */
typedef struct {
    const RunSpec *spec;
    GHashTable *environment;
    const char *folder;     /* where commands run */
    const char *data;       /* holds every setup's $DATA and logs; NULL to write no files */
    int number;             /* tells apart the variants that share `data` */
    const Strings *preload; /* or NULL */
    bool training;          /* counts from setup and prepare stay out of the profile */
} RunContext;

typedef enum { FOR_RUN, FOR_SERVER, FOR_CHORE } Purpose;

typedef struct {
    const char *key; /* equal for setups that can be shared */
    Arena *arena;
    const RunContext *context;
    const Workload *workload;
    Commands commands;
    Params *params; /* those that the setup and the server are given */
    GHashTable *environment;
    const char *data;
    int port;
    bool changes_port;        /* its server cannot bind a port that it has just used */
    Trace *trace;             /* of the setup command */
    GHashTable *set_up_files; /* fingerprints of what the setup wrote outside $DATA */
    Launcher *keeper;         /* holds what the setup left running */
    Server *server;           /* NULL while none runs */
    bool server_was_killed;
    const Strings *wrappers[FOR_CHORE]; /* words to put before commands made from now on; or NULL */
    double slowdown; /* what those cost, as a factor on time limits; 0 for none */
} Setup;
DEFINE_LIST(SetupList, Setup)

/* The one in `setups` that suits `params`. A new one is added, and its command is run. */
Setup *setup_for(SetupList *setups, const RunContext *context, const Workload *workload,
                 const Params *params, GError **error);
/* Losing a Setup stops its server and removes its $DATA. */
SetupList *setups_new(void);

/* `params` may be NULL for the setup's own. */
Command *setup_command(const Setup *setup, const char *text, const Params *params, Purpose purpose,
                       GError **error);
/* A value such as `copies`, with its variables replaced. */
char *setup_substitute(const Setup *setup, const char *text, const Params *params, GError **error);
bool setup_count(const Setup *setup, const char *text, const Params *params, int64_t most,
                 int64_t *count, GError **error);

/* Whether something that the setup started is running now. `pg_ctl stop`, for one, returns a moment
 * before its server has gone. */
bool setup_has_processes(const Setup *setup);

/* May change `port`. */
bool setup_start_server(Setup *setup, Trace *trace, GError **error);
/* Does nothing if none runs. `result` may be NULL. */
bool setup_stop_server(Setup *setup, JobResult *result, GError **error);
