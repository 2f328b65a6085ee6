/* Loopback ports, for buildoff and its helper. */
#pragma once

#include <stdbool.h>

/* A free port that this process has not handed out lately, or 0. */
int port_choose(void);
/* Whether a server could bind it even without SO_REUSEADDR. */
bool port_is_free(int port);
/* Asks the kernel and makes no connection, which some servers would take for their one client. */
bool port_is_listening(int port);
