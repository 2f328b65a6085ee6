/* The launcher's children, which include every orphan of its jobs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

bool children_exist(void);
/* Passes over those that have had a signal, unless this is SIGKILL. */
void children_signal_once(int signal);
/* Kills and reaps every descendant, stopped ones and daemons too. */
void children_kill_all(void);
