/* What /proc shows of blocked threads. That needs no leave to trace the kernel, but of the
 * registers it has only the two that point at the code and the stack. */
#pragma once

#include "profiler/connections.h"
#include "profiler/unwind.h"

typedef struct {
    double time;
    int pid, tid;
    const char *in_kernel; /* the function that it is blocked in */
    Snapshot snapshot;
} Glimpse;
DEFINE_LIST(GlimpseList, const Glimpse)

typedef struct Glimpses Glimpses;

/* Notes where the threads below `server` rest, as they have no work yet. Then, unless `seconds` is
 * 0, it looks that often at one blocked thread below `server` or `client`. Either may be 0. */
Glimpses *glimpses_start(int server, int client, double seconds, PortTest is_listening);
/* In the order of their times. `glimpses` owns the list. */
const GlimpseList *glimpses_stop(Glimpses *glimpses);
void glimpses_free(Glimpses *glimpses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glimpses, glimpses_free)

/* Whether the thread is where it was at the start. */
bool glimpses_show_rest(const Glimpses *glimpses, int tid, const Snapshot *snapshot);
/* Whether a thread of the server was seen there to wait on a connection that it had made. */
bool glimpses_show_own_connection(const Glimpses *glimpses, int tid, const Snapshot *snapshot);
