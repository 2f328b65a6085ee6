/* The clock of one sliced run or one service, which stands still while that is stopped. */
#pragma once

#include "process/command.h"

typedef struct {
    int id;
    ClockPage *page;
} RunClock;

/* Makes `command`, which has not been packed yet, read the new clock. */
RunClock *run_clock_new(Command *command, GError **error);
/* Shares a page with `command`, through which it reports crashes. Its clocks are left alone. */
RunClock *run_clock_new_for_crashes(Command *command, GError **error);
/* The signal of a fault that a child of one of its processes has died of since the last call; or 0.
 */
int run_clock_take_crash(RunClock *clock);
/* How many commands of the run's own shell have been killed, or have failed early in a pipe. */
int run_clock_failed_commands(const RunClock *clock);
/* Whether any process has read it since it began to hide time. */
bool run_clock_was_seen(const RunClock *clock);
/* Whether the living process `pid` has the library, as far as that can be seen. */
bool run_clock_is_loaded_in(int pid);
/* Whether it has timers that go by the real clock, and that its program takes at their word. */
bool run_clock_has_early_timers(const RunClock *clock);
/* Among runs that are sliced together, those at the lowest stage go on. All begin at 0. */
void run_clock_set_stage(RunClock *clock, int stage);
/* Has its programs write their standard output line by line, as they would to a terminal. */
void run_clock_ask_for_lines(RunClock *clock);
void run_clock_free(RunClock *clock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunClock, run_clock_free)
