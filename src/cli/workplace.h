/* The study, work folder and locked store that a command works with. */
#pragma once

#include "cli/options.h"
#include "experiment/plan.h"
#include "store/store.h"

typedef struct {
    Study *study;
    const Variant *like; /* the one that revisions are built as */
    Store *store;
    Plan plan;
    const Strings *own_variants; /* the names in the study file, whose builds are worth keeping */
} Workplace;

/* For commands whose one argument is the study. */
bool options_take_study(Options *options, const char *command, GError **error);
/* Loads and checks the study, and writes nothing. The options' arena owns it. */
bool workplace_read(const Options *options, Workplace *workplace, GError **error);
/* The work folder is pruned when the command ends, before it is unlocked. */
bool workplace_open_store(const Options *options, Workplace *workplace, GError **error);
/* Both of those. */
bool workplace_open(const Options *options, Workplace *workplace, GError **error);

/* The first for NULL. It may be one that `tune` found. */
const Variant *workplace_find_variant(Study *study, const char *work, const char *name,
                                      GError **error);
