/* Chooses the files of $STUDY that a report shows, so that its reader can repeat the study: small
 * scripts and settings that the commands were seen to read. Reports get posted, so whatever may be
 * private stays out. */
#pragma once

#include "experiment/active.h"

/* Adds them to the session. `work` is the work folder. */
void shown_files_store(Store *store, const Study *study, const char *work, const BuildList *builds,
                       const ActiveCellList *cells);
