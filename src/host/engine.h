/* Ways to start buildoff's worker on another machine. An engine only supplies the command. */
#pragma once

#include "base/base.h"

/* What the user said about reaching hosts. All may be NULL. */
typedef struct {
    const char *program, *work;
    const char *partition, *account, *time_limit;
} Reach;

typedef struct {
    const char *prefix;
    bool has_like_nodes; /* over which a study may be spread */
    /* The words that make `target` run `words`, or NULL if it is no fit name. */
    Strings *(*command)(const char *target, const Reach *reach, const Strings *words,
                        GError **error);
} Engine;

extern const Engine ssh_engine, slurm_engine;
