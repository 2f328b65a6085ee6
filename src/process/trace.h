/* What watched runs did. */
#pragma once

#include "base/arena.h"

typedef struct {
    GHashTable *code, *read, *written, *listed; /* sets of resolved paths */
    GHashTable *amended;                        /* those of `written` that it changed in place */
    GHashTable *opened, *looked_at;             /* sets of paths as they were spelled */
    GHashTable *bound, *connected;              /* sets of ports, and of paths */
    GHashTable *executed; /* the set of paths that exec was given, as spelled; scripts too */
    GHashTable *starts;   /* see trace_started */
    GHashTable *ends;     /* the set of texts of TRACE_END, if it `wants_ends` */
    bool wants_ends;
    bool wants_links; /* `looked_at` also gets the links that were read */
    bool only_files;  /* it goes without `parallel` and `idles`, and slows the run less */
    int64_t began;    /* as files' times go, in nanoseconds */
    /* The signal of a fault that some process died of, or 0. The second is for a child of the
     * command's own shell. */
    int crash, shell_crash;
    bool forks, sockets, threads, sleeps, syncs, escapes, pins, parallel, idles;
    bool overflowed, blind, foreign, hindered, killed, compiler_killed; /* see TraceEvent */
    bool refused;    /* the system does not permit ptrace or seccomp */
    bool skipped;    /* something ran unwatched, since it fails when watched */
    bool by_opening; /* `code` has files that were only seen to be opened */
} Trace;
DEFINE_LIST(TraceList, Trace)

/* Make it just before the run. */
Trace *trace_new(void);
/* `arena` owns the result. */
Trace *trace_in(Arena *arena);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Adds the launcher's records from the start of `fd`. */
void trace_read(Trace *trace, int fd);
/* As the sets of resolved paths would have it. */
char *trace_resolve(const char *path);
/* Whether `starter` led to `program`, directly or through others. Both are resolved paths. */
bool trace_started(const Trace *trace, const char *starter, const char *program);
/* Takes out the file at `path`, however it was used. */
void trace_forget(Trace *trace, const char *path);
void trace_merge(Trace *trace, const Trace *more);
/* Why it may lack something that was done; NULL if it is whole. */
const char *trace_gap(const Trace *trace);
/* QEMU loads the programs of another architecture as data. */
void trace_count_emulated_code(Trace *trace);
