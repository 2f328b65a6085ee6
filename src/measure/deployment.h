/* One variant's workload with one combination of parameters, ready to run: its setup, its services
 * and its client. Plain, sliced, watched and training runs all go through it; see run.h. */
#pragma once

#include "measure/account.h"
#include "measure/reading.h"
#include "measure/run_context.h"
#include "measure/run_options.h"

typedef struct Deployment Deployment;
/* The setups of one variant, each with its services. Deployments share one where they can. */
typedef struct Setups Setups;

/* `arena` owns the result. */
Setups *setups_new(Arena *arena);
/* Kills their services and removes their data. None of their deployments can run after that. */
void setups_clear(Setups *setups);

/* Runs the setup, unless `setups` has one that suits `cell`. `arena` owns the result. */
Deployment *deployment_new(Arena *arena, Setups *setups, const RunContext *context,
                           const Cell *cell, const OutputRules *rules, GError **error);

/* For a run of the client, in seconds. */
double deployment_timeout(const Deployment *deployment);
void deployment_set_timeout(Deployment *deployment, double seconds);
/* Asks a suite for only these cases, where its tool has a filter; NULL asks for all. Its benchmarks
 * are shortened, where the tool allows that, unless it is to run `as_written`. Returns whether it
 * is filtered. */
bool deployment_choose_cases(Deployment *deployment, const Strings *cases, bool as_written);
/* Whether it is a suite whose benchmarks buildoff shortens or filters. */
bool deployment_has_shortcuts(const Deployment *deployment);
/* With `restarts`, services that would be kept serve one run to warm them and one more. Their peak
 * memory is then that of the first, which is one run's load on a fresh start. */
void deployment_set_restarts(Deployment *deployment, bool restarts);

void deployment_set_memory(Deployment *deployment, MemoryWay way);
void deployment_watch_crashes(Deployment *deployment, CrashWatch watch);
/* How long each start of its kept services is warmed. They always get one run. */
void deployment_set_warmup(Deployment *deployment, WarmupLength warmup);
/* With `takes_turns`, its services are paused whenever it is not running, so that they take nothing
 * from another variant. Each then has a clock that stands still meanwhile, and under lockstep. */
void deployment_set_turns(Deployment *deployment, bool takes_turns);
/* Whether its server's timers went by that clock in its last run. */
bool deployment_keeps_own_time(const Deployment *deployment);
/* Stops its services, if any are up, and puts their data back. */
bool deployment_stop(Deployment *deployment, GError **error);
bool deployment_is_up(const Deployment *deployment);
/* Whether its kept services, if it has any, are up and have had their warm-up. */
bool deployment_is_warm(const Deployment *deployment);
/* Lets its services idle for a moment, before any load. That tells what they do anyway from what
 * they put off; see RunOptions.closes. */
void deployment_watch_idle(Deployment *deployment);
/* Equal for deployments that share their setup, and so their services. */
const void *deployment_setup_id(const Deployment *deployment);
/* Whether something that its setup started is running now. */
bool deployment_setup_has_processes(const Deployment *deployment);
/* Pauses or resumes the processes that its setup left running. */
void deployment_pause_setup(Deployment *deployment, bool paused);
/* The value that its client gets, or NULL. */
const char *deployment_variable(const Deployment *deployment, const char *name);
/* Of the workload's service at `index`. */
const Account *deployment_account(const Deployment *deployment, guint index);
/* That putting data back has taken so far. */
double deployment_reset_seconds(const Deployment *deployment);
