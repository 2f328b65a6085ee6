/* The events in a file that `perf record` wrote, in the order of their times. */
#pragma once

#include "profiler/unwind.h"

typedef enum {
    EVENT_OTHER,
    EVENT_TICK,       /* the timer found a thread running */
    EVENT_WAIT_STACK, /* of a thread that is about to leave its CPU */
    EVENT_BLOCKED,
    EVENT_PREEMPTED,
    EVENT_RESUMED,
    EVENT_FORK, /* of a process or a thread */
    EVENT_EXEC,
    EVENT_EXIT,
    EVENT_MAPPING, /* of code */
    EVENT_LOST,
} PerfEventKind;

/* What it points to lasts while the file is being read. */
typedef struct {
    PerfEventKind kind;
    double time; /* as from seconds_now */
    int pid, tid, cpu;
    int parent; /* the process that forked */
    uint64_t lost;
    Mapping mapping;
    bool in_kernel;
    const uint64_t *kernel_frames; /* among markers, which are no addresses of code */
    size_t kernel_depth;
    Snapshot snapshot;
} PerfEvent;

typedef void (*PerfEventReader)(const PerfEvent *event, void *data);
bool perf_file_read(const char *path, PerfEventReader read, void *data, GError **error);
