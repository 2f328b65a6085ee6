/* The near end of one worker. */
#pragma once

#include "process/peer.h"
#include "store/store.h"

typedef struct {
    const char *origin; /* the host, and which of its nodes */
    const char *pack;
    json_t *job;
    Store *store;
    Peer peer;
    GString *outgoing, *incoming, *said; /* `said` is all else that it printed */
    off_t pack_sent;
    bool greeted, finished;
    char *problem;
} Connection;
DEFINE_LIST(ConnectionList, Connection)

/* Takes `job`. A start that fails is a connection that has ended. */
Connection *connection_start(const char *origin, const Strings *command, json_t *job,
                             const char *pack, Store *store);
bool connection_wants_to_write(const Connection *connection);
/* Does what can be done without waiting. False once the worker's output has ended. */
bool connection_pump(Connection *connection);
/* Frees it, and returns why the job was not done, or NULL. */
char *connection_finish(Connection *connection);
