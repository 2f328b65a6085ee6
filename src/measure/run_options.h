/* The ways in which a run may differ from a timed one. */
#pragma once

#include "process/trace.h"
#include "process/tree.h"

/* What the processes of a watched run did. */
typedef struct {
    Trace *client;
    Trace *server; /* all services that are measured */
    Trace *apart;  /* the other services */
    Trace *steps;  /* `prepare`, and the commands of `ready` and `stop` */
} Watch;

/* Where to find what is compared in a run. */
typedef struct {
    Ancestors server; /* one for each service that is measured */
    int client;       /* the process that it descends from; 0 if it is no part of that */
} Observed;

/* It is called around the client: after `prepare` and the services' start, and before they stop.
 * Either function may be NULL. If one fails, the run is not valid. */
typedef struct {
    void *data;
    bool (*begin)(void *data, const Observed *run, GError **error);
    bool (*end)(void *data, GError **error);
} Observer;

/* The kernel knows the peak memory of each process. That of several at once takes watching. */
typedef enum { MEMORY_OF_KERNEL, MEMORY_WATCHED, MEMORY_OMITTED } MemoryWay;

/* Whose crashes spoil a run, beside those that a status shows. */
typedef struct {
    bool of_client; /* the processes that its client starts, which costs a preloaded library */
    bool of_services;
} CrashWatch;

/* All zero is a timed run. */
typedef struct {
    bool cold;          /* the services start and stop with it, and get no run to warm them */
    const Watch *watch; /* only for a cold run */
    bool is_first;      /* likewise: the memory of all its processes is watched */
    bool tries_clock;   /* likewise: its services get clocks of their own */
    /* It is the last run of a long start. The services then get time to finish what they have put
     * off, and stop. The sample says what that took. */
    bool closes;
    Observer observer;
    bool ignores_client;   /* the observer and the wrapper pass it over */
    bool waits_for_strays; /* what the client leaves running is part of the run */
    /* Only for a cold run: words to put before the commands of what is compared, or NULL; and what
     * they cost, as a factor on time limits. */
    const Strings *wrapper;
    double slowdown;
} RunOptions;
