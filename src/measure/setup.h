/* What a workload's processes stand on in one variant: their variables, ports and data folders, and
 * what the `setup` step made. For this folder only. */
#pragma once

#include "measure/run_context.h"
#include "measure/snapshot.h"
#include "process/launcher.h"

typedef struct {
    const char *path;
    const ProcessSpec *owner; /* the service; NULL for $DATA in a workload with no server */
    Snapshot *snapshot;       /* NULL if it is never put back */
} DataFolder;
DEFINE_LIST(DataFolderList, DataFolder)

typedef struct {
    const char *key; /* equal for setups that can be shared */
    Arena *arena;
    const RunContext *context;
    const Workload *workload;
    const ProcessSpecList *processes; /* the workload's, or those of a variant that is a command */
    Params *params;                   /* those that the setup and the services are given */
    GHashTable *environment;
    int ports_chosen;         /* a command that was made at another count is out of date */
    const char *data;         /* $DATA, or NULL */
    DataFolderList *folders;  /* that, and one for each further service */
    Trace *trace;             /* of the setup step */
    GHashTable *set_up_files; /* fingerprints of what that wrote outside those folders */
    Launcher *keeper;         /* holds what it left running */
    const char *reset_doubt;  /* why putting the data back may do harm; or NULL */
} Setup;

/* Nothing runs, and no file is made, before setup_run. */
Setup *setup_new(const RunContext *context, const Workload *workload, const Params *params);
/* Removes its folders. */
void setup_free(Setup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_free)
/* Makes the folders, and runs the step. `number` tells it from the variant's
 * other setups. */
bool setup_run(Setup *setup, guint number, GError **error);

/* The command of `process`. `params` may be NULL for the setup's own. */
Command *setup_command(const Setup *setup, const ProcessSpec *process, const Params *params,
                       GError **error);
/* A value such as `copies`, with its variables replaced. */
char *setup_substitute(const Setup *setup, const char *text, const Params *params, GError **error);
bool setup_count(const Setup *setup, const char *text, const Params *params, int64_t most,
                 int64_t *count, GError **error);

/* Whether `path` lies in one of its folders. */
bool setup_holds(const Setup *setup, const char *path);
void setup_choose_port(Setup *setup, const char *variable);
int setup_port(const Setup *setup, const char *variable);

/* Whether something that the setup started is running now. `pg_ctl stop`, for one, returns a moment
 * before its server has gone. */
bool setup_has_processes(const Setup *setup);
