/* The first run of everything, which is watched. It shows what code a workload runs, which files
 * it depends on, and whether it may be sliced. */
#pragma once

#include "experiment/state.h"

/* Runs the setup if its setup is new. `arena` owns the seat's parts. */
bool seat_set_up(Arena *arena, Seat *seat, const Workload *workload, const Params *params,
                 const OutputRules *rules, GError **error);
/* Fails unless one of a few tries is valid. They are stored if there is a `contest`. */
bool seat_first_run(Experiment *experiment, Seat *seat, const Contest *contest, GError **error);
/* Adds what its first run loaded to the entrant's proof. */
bool seat_prove(Seat *seat, GError **error);
/* All that its run, prepare and server did. */
Trace *seat_trace(const Seat *seat);
void seat_collect_inputs(const Experiment *experiment, const Seat *seat, GHashTable *inputs);

/* Makes the contests of `workload`, with a seat for each entrant that survives its warm-up. */
bool warm_up_workload(Experiment *experiment, const Workload *workload, GError **error);
/* Seats a late entrant in every contest, each of which must have a seat already. */
bool warm_up_entrant(Experiment *experiment, Entrant *entrant, GError **error);
/* Spoils `sample` if the workload demands the same output and it differs. */
void contest_check_output(const Contest *contest, const Seat *seat, Sample *sample);
/* Fails if a later setup has changed a file that an earlier one made for its runs. */
bool check_setups_intact(const Experiment *experiment, GError **error);
