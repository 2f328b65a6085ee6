/* Why a process gave no result, in a form that code can decide by. The words for people are made
 * from this, and nothing reads them back. */
#pragma once

#include "base/base.h"

typedef enum {
    FAILURE_NONE,
    FAILURE_OTHER,         /* of buildoff's own work, such as a file that it cannot write */
    FAILURE_NOT_FOUND,     /* there is no such program */
    FAILURE_NOT_PERMITTED, /* the program may not be executed */
    FAILURE_CANNOT_START,  /* for another reason */
    FAILURE_EXITED,        /* with an error; or at all, if it is a service that should be up */
    FAILURE_KILLED,
    FAILURE_TIMED_OUT,
    FAILURE_PORT_TAKEN, /* something listened on a service's port before it started */
    FAILURE_NOT_READY,
    FAILURE_STAYED,       /* a service that should end by itself did not */
    FAILURE_LEFT_STRAYS,  /* a client left processes running */
    FAILURE_NO_RESULT,    /* its output does not hold the metric */
    FAILURE_BAD_OUTPUT,   /* its output shows that the result cannot be trusted */
    FAILURE_WRONG_OUTPUT, /* it broke `same_output` */
    /* Only a sliced run can have these four. */
    FAILURE_CLOCK_UNSEEN,
    FAILURE_WAITS,
    FAILURE_UNSTOPPABLE,
    FAILURE_REAL_TIMERS,
    FAILURE_CHILD_CRASHED, /* a process further down did, as in a pipe, and no status showed that */
} FailureKind;
extern const char *const failure_kind_names[];

/* The parts of a service's life. A step or a client is only ever in a run. */
typedef enum {
    PHASE_IN_RUN,
    PHASE_STARTING,
    PHASE_BETWEEN_RUNS,
    PHASE_STOPPING,
    PHASE_COUNT
} Phase;
extern const char *const phase_names[];

typedef struct {
    FailureKind kind;
    const char *process; /* its interned name in the workload; NULL if it is no workload's */
    Phase phase;
    int status; /* that it exited with */
    /* That killed it. A shell whose command is killed exits with 128 and the signal's number, so
     * such a status gives this too. */
    int signal;
} Failure;

/* What a status from wait says; FAILURE_NONE for success. */
Failure failure_of_status(int wait_status);
/* Whether it died of a fault in its own code, as by SIGSEGV or SIGABRT. */
bool failure_is_crash(Failure failure);
/* As in "exited with status 2", for the kinds that need nothing more to be told. Else NULL. */
char *failure_words(Failure failure);

/* The words of the kinds that only a sliced run can have. Each is also a reason to interleave. */
#define WORDS_CLOCK_UNSEEN "its numbers do not come from a clock that buildoff can stop"
#define WORDS_REAL_TIMERS "its server's timers cannot be stopped with it"
#define WORDS_WAITS "it spends time waiting"
#define WORDS_UNSTOPPABLE "not all of its processes could be stopped"

/* Sets `error`, which then carries `failure` through any prefix that it gets. Returns false. */
bool fail_as(GError **error, Failure failure, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* What `error` carries: FAILURE_NONE for NULL, and FAILURE_OTHER if fail_as did not make it. */
Failure failure_in(const GError *error);
