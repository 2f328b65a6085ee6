/* The clock of one sliced run, which stands still while the run is stopped. */
#pragma once

#include "process/command.h"

typedef struct {
    int id;
    ClockPage *page;
} RunClock;

/* Makes `command`, which has not been packed yet, read the new clock. */
RunClock *run_clock_new(Command *command, GError **error);
/* Whether any process has read it since it began to hide time. */
bool run_clock_was_seen(const RunClock *clock);
/* Among runs that are sliced together, those at the lowest stage go on. All begin at 0. */
void run_clock_set_stage(RunClock *clock, int stage);
/* Has its programs write their standard output line by line, as they would to a terminal. */
void run_clock_ask_for_lines(RunClock *clock);
void run_clock_free(RunClock *clock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunClock, run_clock_free)
