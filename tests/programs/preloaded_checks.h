#pragma once

/* Runs the checks if $MOMENT is `moment`. */
void check_at(const char *moment);
/* Requires that they have run, runs them again, and checks a wait with a deadline. */
void check_last(void);
