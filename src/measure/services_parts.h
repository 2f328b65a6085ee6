/* What services.c and service_accounts.c share. */
#pragma once

#include "measure/service.h"
#include "measure/services.h"
#include "process/tree_clock.h"

typedef struct {
    Account account;
    int doubts;            /* an index of `pauses` */
    bool changes_port;     /* it cannot bind a port that it has just used */
    bool is_prepared;      /* the workload has a `prepare` step */
    bool port_is_doubtful; /* it is about to try that */
    /* The rest is of its present start. */
    Service *running;
    Served served;
    double idle_share;      /* of a CPU, that it used before its first client */
    double put_off_seconds; /* of CPU time, since its first run and in none */
    bool is_unfinished;
    double peak_bytes;
    Phase phase;
    TreeClock clock;
} Member;

struct Services {
    Setup *setup;
    Member members[MAX_SERVICES];
    int count, up;
    bool takes_turns, keep_own_time;
    double reset_seconds;
    const Watch *watch; /* of the run that is under way, or NULL */
};

void services_resume(Services *services);
/* Books the CPU time of the phase that ends, and returns it. */
double member_enter_phase(Member *member, Phase next);
/* For one that has ended, after it was asked to at the time `since`. `tally` may be NULL. */
void member_close_account(Member *member, double since, Tally *tally);
