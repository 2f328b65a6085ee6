/* What a variant brings to its workloads. */
#pragma once

#include "model/study.h"

typedef struct {
    const RunSpec *spec;
    GHashTable *environment;
    const char *folder;     /* where commands run */
    const char *data;       /* holds every setup's $DATA and logs; NULL to write no files */
    int number;             /* tells apart the variants that share `data` */
    const Strings *preload; /* or NULL */
    bool training;          /* counts from steps, `ready` and `stop` stay out of the profile */
} RunContext;
