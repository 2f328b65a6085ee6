/* The services of one setup: their starts and stops in order, their accounts, and the putting back
 * of their data. Those that are up are always the first few. For this folder only. */
#pragma once

#include "measure/account.h"
#include "measure/run_options.h"
#include "measure/setup.h"
#include "measure/tally.h"

typedef struct Services Services;

/* Takes `setup`. */
Services *services_new(Setup *setup);
/* Kills what still runs. */
void services_free(Services *services);
Setup *services_setup(const Services *services);

/* Comes before `prepare`: guards the data, and settles the ports of the services that are down. It
 * fails if one has died since the last run. */
bool services_get_ready(Services *services, GError **error);
/* Starts those that are down. If one fails, none is left up, and `may_retry` says whether it will
 * get another port next time. */
bool services_start(Services *services, const RunOptions *options, bool *may_retry, GError **error);
/* Stops all, the last first, and puts their data back. */
bool services_stop(Services *services, GError **error);
bool services_are_up(const Services *services);

/* See deployment_set_turns. It holds from their next start. */
void services_set_turns(Services *services, bool takes_turns);
/* Does nothing unless they take turns. services_get_ready resumes them. */
void services_pause(Services *services);
/* Whether the timers of all measured ones could be held back by their clocks in the last run. */
bool services_keep_own_time(const Services *services);

/* These describe the services that are up. */
Ancestors services_measured(const Services *services);
GroupServices services_for_lockstep(const Services *services);

/* What the present start of the first service has had. */
typedef struct {
    int runs;
    double seconds;
} Served;
Served services_served(const Services *services);
/* See deployment_watch_idle. */
void services_watch_idle(Services *services);
/* Waits until the measured ones have done what they put off, or for a quarter of their time under
 * load. Those that are busy even with nothing to do are not waited for. */
void services_let_finish(Services *services);
/* Around the client itself. The second adds what they used to `tally`: with `first_peak`, the peak
 * memory as it was after the first run of this start. */
void services_enter_run(Services *services);
void services_leave_run(Services *services, bool first_peak, Tally *tally);
/* Fails if a process of a service has crashed since the last call, though the service lives. */
bool services_check_crashes(Services *services, GError **error);
/* Stops those that last for one run, or all if `stops_all` or the run has a `*problem`. A service's
 * own trouble explains the client's, and so replaces it there. */
void services_end_run(Services *services, bool stops_all, Tally *tally, GError **problem);

const Account *services_account(const Services *services, guint index);
/* How many times a client's failure has made some service get longer to become ready. */
int services_doubts(const Services *services);
double services_reset_seconds(const Services *services);
