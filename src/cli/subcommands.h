/* The table of commands, which the help, the manual page and the completions are made from. */
#pragma once

#include "cli/commands.h"

typedef struct {
    const char *name, *arguments;
    const char *summary; /* NULL for one that is not for people */
    const char *example;
    int options;
    bool starts_processes; /* and so must clean up after a signal */
    Status (*run)(Options *options, GError **error);
} Subcommand;

/* Ends with a row of NULLs. */
extern const Subcommand subcommands[];
