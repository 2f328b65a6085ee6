/* A child that buildoff talks to through pipes. It shares the terminal, so that ssh can ask for a
 * password, and gets SIGTERM if buildoff dies. */
#pragma once

#include "base/files.h"

typedef struct {
    GPid pid;
    Descriptor in, out, err; /* ours to write, and to read; none of them blocks */
} Peer;

bool peer_start(Peer *peer, const Strings *arguments, GError **error);
/* Closes the pipes, and returns the wait status. One that lingers is ended. */
int peer_finish(Peer *peer);
