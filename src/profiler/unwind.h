/* Finds the callers of a thread from a copy of its stack, through the DWARF tables that exceptions
 * use, so that it needs no frame pointers. The files must still be those that ran. */
#pragma once

#include "profiler/profile.h"

typedef struct {
    uint64_t start, size, offset;
    const char *path;
} Mapping;

enum { MOST_REGISTERS = 32 };

/* A thread outside the kernel, at one moment. */
typedef struct {
    uint64_t pc, sp; /* 0 if unknown */
    bool is_32_bits;
    uint32_t known; /* a bit for each of `registers`, which go by DWARF's numbers */
    uint64_t registers[MOST_REGISTERS];
    const char *stack; /* from `sp` up */
    size_t stack_size;
} Snapshot;

/* By the number that perf has for it. */
void snapshot_set_register(Snapshot *snapshot, int number, uint64_t value);

typedef struct Unwinder Unwinder;

Unwinder *unwinder_new(void);
void unwinder_free(Unwinder *unwinder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unwinder, unwinder_free)

/* These follow what code each process has. `parent` is 0 after an exec. */
void unwinder_begin_process(Unwinder *unwinder, int pid, int parent);
void unwinder_add_mapping(Unwinder *unwinder, int pid, Mapping mapping);
void unwinder_end_process(Unwinder *unwinder, int pid);

/* Appends a Place for each frame, innermost first, whose object is an interned string. Unless
 * `names` is NULL, it gets the symbols of the first few. False if the stack is cut short. */
bool unwinder_walk(Unwinder *unwinder, int pid, const Snapshot *snapshot, GArray *frames,
                   GString *names);
