/* Hardware counters for one process and its descendants. */
#pragma once

#include "helper/protocol.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    uint32_t type;
    uint64_t config;
} CounterEvent;

typedef struct {
    int fds[COUNTER_COUNT];
} Counters;

extern const CounterEvent hardware_events[COUNTER_COUNT];

bool counters_available(void);
/* Counting starts when `pid` next calls exec, and covers user mode only. */
Counters counters_open(pid_t pid, const CounterEvent events[COUNTER_COUNT]);
/* Closes them. A counter that was refused, or shared with other events, reads as -1. */
void counters_finish(Counters *counters, int64_t values[COUNTER_COUNT]);
