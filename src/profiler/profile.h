/* What a profiler found, handed over one entry at a time. */
#pragma once

#include "base/base.h"

#define KERNEL_OBJECT "[kernel]"
#define UNKNOWN_OBJECT "[unknown]"

typedef struct {
    const char *object; /* a file, or a name in brackets */
    uint64_t address;   /* that the file gives its code */
} Place;

typedef struct {
    void (*add_cost)(void *data, Place place, double cost);
    void (*add_calls)(void *data, Place site, Place callee, double count);
    void *data;
} ProfileSink;
