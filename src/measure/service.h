/* One start of a server, until all of its processes are gone. */
#pragma once

#include "model/study.h"
#include "process/launcher.h"

typedef struct Server Server;

/* Only `ready` and `stop` may be NULL, and `port` 0, where the spec has no use for them. */
typedef struct {
    const ServerSpec *spec;
    Command *start, *ready, *stop; /* the server takes these */
    int port;
    double start_seconds, stop_seconds;
    double pause_seconds, rest_seconds; /* see ServiceRules */
    const char *log;
    /* Of `start`, and of the other two commands. They may be NULL, and are filled at its end. */
    Trace *trace, *side_trace;
} ServerPlan;

/* Returns once the server is ready. */
Server *server_start(ServerPlan plan, GError **error);
/* Fails, quoting its log, if it has ended when it should not. */
bool server_check(Server *server, Phase phase, GError **error);
/* Stops it in its own way, and with SIGKILL after the time limit. Fails if
 * it crashed, or did not end by itself where it should. */
bool server_stop(Server *server, GError **error);
ServiceState server_state(const Server *server);
/* Valid after server_stop. */
const JobResult *server_result(const Server *server);
/* A process that all of the server's descend from. */
int server_ancestor(const Server *server);
/* How long it may take to end by itself after a run; 0 if it does not. */
double server_seconds_to_end(const Server *server);
/* Kills what still runs. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)
