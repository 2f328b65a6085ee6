/* Tells a server's wait for a backend from its wait for a request. */
#pragma once

#include "process/tree.h"

typedef bool (*PortTest)(int port);

/* Whether the blocked thread waits on one socket, which it connected and did not accept. `call` is
 * its line in /proc's file `syscall`. False where that cannot be seen. */
bool waits_on_own_connection(ThreadId thread, const char *call, PortTest is_listening);
