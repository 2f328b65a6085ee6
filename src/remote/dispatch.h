/* Runs a study on several hosts at once, and adds what they send to the local store. */
#pragma once

#include "experiment/plan.h"
#include "git/range.h"
#include "host/engines.h"
#include "store/store.h"

enum { MAX_NODES = 256 };

typedef struct {
    const Strings *hosts; /* the values of --host */
    const Reach *reach;
    int nodes;            /* to spread the workloads over, where a host has like ones */
    GHashTable *settings; /* the text for each `measure:` key that an option overrides */

    const Range *range; /* for `bisect` and `history`; else NULL */
} Dispatch;

bool dispatch_check(const Dispatch *dispatch, GError **error);
/* A host that fails is a record in the store, and not an error. */
bool dispatch_run(const Dispatch *dispatch, const Plan *plan, Store *store, GError **error);
