/* The study, work folder and locked store that a command works with. */
#pragma once

#include "cli/options.h"
#include "explain/explain.h"

typedef struct {
    Study *study;
    const Variant *like; /* the one that revisions are built as */
    Store *store;
    Plan plan;
} Workplace;

/* For commands whose one argument is the study. */
bool options_take_study(Options *options, const char *command, GError **error);
/* Loads and checks the study, and writes nothing. The options' arena owns it. */
bool workplace_read(const Options *options, Workplace *workplace, GError **error);
bool workplace_open_store(const Options *options, Workplace *workplace, GError **error);
/* Both of those. */
bool workplace_open(const Options *options, Workplace *workplace, GError **error);
/* For commands whose one argument is a variant: the first, if it is `optional` and left out. */
bool workplace_open_inquiry(const Options *options, const char *command, bool optional,
                            Inquiry *inquiry, GError **error);
