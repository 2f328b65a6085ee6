/* Progress and errors on standard error: one live line on a terminal, plain lines elsewhere. */
#pragma once

#include "base/progress.h"

bool terminal_has_colour(int fd);
void terminal_show(ProgressKind kind, const char *message);
void terminal_clear_status(void);
