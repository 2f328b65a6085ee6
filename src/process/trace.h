/* What watched runs did. */
#pragma once

#include "base/arena.h"

typedef struct {
    GHashTable *code, *read, *written; /* sets of resolved paths */
    bool sockets, threads, sleeps, escapes, parallel, idles;
    bool incomplete; /* too many files to list */
    bool refused;    /* the system does not permit ptrace or seccomp */
} Trace;
DEFINE_LIST(TraceList, Trace)

Trace *trace_new(void);
/* `arena` owns the result. */
Trace *trace_in(Arena *arena);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Adds the launcher's records from the start of `fd`. */
void trace_read(Trace *trace, int fd);
void trace_merge(Trace *trace, const Trace *more);
/* Adds the user's files that were read and not written to `inputs`, with their fingerprints.
 * System files are left out, and so is all in `work`. The folder `study` changes too freely to
 * be an input itself. */
void trace_collect_inputs(const Trace *trace, const char *work, const char *study,
                          GHashTable *inputs);
/* QEMU loads the programs of another architecture as data. */
void trace_count_emulated_code(Trace *trace);
