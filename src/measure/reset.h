/* Decides whether a setup's data is put back. Where that may do harm, it happens only if the study
 * states `reset`, and either way the setup gets a `reset_doubt`. For this folder only. */
#pragma once

#include "measure/run_options.h"
#include "measure/setup.h"

/* Takes the snapshots, once the setup has run. */
bool reset_prepare(Setup *setup, GError **error);
/* After a watched run, and before its data is put back. */
void reset_consider(Setup *setup, const Watch *watch);
