/* Carries out a command line. */
#pragma once

#include "cli/commands.h"

/* `argv` starts with the name of the command, and ends with NULL. */
Status dispatch(char **argv, GError **error);
