/* One run under an Instrument. */
#pragma once

#include "experiment/active.h"
#include "experiment/instrument.h"

/* As runner_run. `run` needs only its series, round and position. */
bool observed_run(const Instrument *instrument, Observation run, const ActiveCell *cell,
                  const CellVariant *entry, Launcher *launcher, Sample *sample, GError **error);
