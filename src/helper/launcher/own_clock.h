/* The launcher's side of a ClockPage. A service's page has two launchers, which hold it in turn:
 * its own between runs, and that of the clients under lockstep. */
#pragma once

#include "helper/launcher/tree.h"
#include "helper/protocol.h"

typedef struct {
    ClockPage *page;
    int64_t hidden_ns;  /* as the page had it, while this launcher holds the clock */
    int64_t held_since; /* 0 unless it does */
} OwnClock;

/* A negative `id` gives one that keeps no time for anyone. */
OwnClock own_clock_open(int id);
void own_clock_close(OwnClock *clock);
/* No reading returns until own_clock_resume, so none is later than this moment. */
void own_clock_hold(OwnClock *clock);
/* Hides all the time that it was held, but for `unhidden_ns`. Does nothing unless it is held. */
void own_clock_resume(OwnClock *clock, int64_t unhidden_ns);
/* Sends SIGALRM to the members whose alarms are due. Returns when the next one is, on
 * the real clock, or `latest` if that is earlier. */
int64_t own_clock_ring(OwnClock *clock, const Descent *descent, int64_t latest);
