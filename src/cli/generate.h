/* The command that reads the table of commands, and so is no row of it. */
#pragma once

#include "cli/subcommands.h"

extern const Subcommand generate_subcommand;
