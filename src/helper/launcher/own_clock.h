/* The launcher's side of a ClockPage. */
#pragma once

#include "helper/launcher/tree.h"
#include "helper/protocol.h"

typedef struct {
    ClockPage *page;
    int64_t hidden_ns;
} OwnClock;

/* A negative `id` gives one that keeps no time for anyone. */
OwnClock own_clock_open(int id);
void own_clock_close(OwnClock *clock);
/* No reading returns until own_clock_resume, so none is later than this moment. */
void own_clock_hold(OwnClock *clock);
void own_clock_resume(OwnClock *clock, int64_t stopped_ns);
/* Sends SIGALRM to the members whose alarms are due. Returns when the next one is, on
 * the real clock, or `latest` if that is earlier. */
int64_t own_clock_ring(OwnClock *clock, const Descent *descent, int64_t latest);
