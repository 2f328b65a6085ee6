/* Finds where threads are blocked, by polling /proc. Unlike tracing the kernel, that needs no
 * special rights. But /proc gives only two registers, the program counter and the stack pointer,
 * so a stack cannot always be unwound to its end. */
#pragma once

#include "process/tree.h"
#include "profiler/connections.h"
#include "profiler/unwind.h"

/* A thread that one poll found blocked. */
typedef struct {
    double time;
    int pid, tid;
    const char *in_kernel; /* the function that it is blocked in */
    Snapshot snapshot;
} PolledWait;
DEFINE_LIST(PolledWaitList, const PolledWait)

typedef struct WaitPoller WaitPoller;

/* First notes where each thread below `server` rests while it has no work yet. Then,
 * unless `seconds` is 0, polls one blocked thread below `server` or `client` that often. The second
 * may be 0 for none. */
WaitPoller *wait_poller_start(const Ancestors *server, int client, double seconds,
                              PortTest is_listening);
/* In the order of their times. `poller` owns the list. */
const PolledWaitList *wait_poller_stop(WaitPoller *poller);
void wait_poller_free(WaitPoller *poller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WaitPoller, wait_poller_free)

/* Whether the thread is where it was at the start. */
bool wait_poller_saw_rest(const WaitPoller *poller, int tid, const Snapshot *snapshot);
/* Whether a thread of the server was seen there to wait on a connection that it had made. */
bool wait_poller_saw_own_connection(const WaitPoller *poller, int tid, const Snapshot *snapshot);
