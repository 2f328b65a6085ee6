/* How an export's trainer is told to run a workload. */
#pragma once

#include "model/study.h"

/* Pairs of a key and a value, as helper/trainer/plan.h reads them. `arena` owns the result. */
Strings *training_plan(Arena *arena, const Workload *workload);
/* The name of a service's data folder, beside the server's. */
const char *training_data_name(Arena *arena, const ProcessSpec *service);
/* The text for `sh -c` that does what buildoff does with `command`, which may be NULL. `direct`
 * says that buildoff runs it without a shell if it can. */
const char *script_for_command(Arena *arena, const char *command, bool direct);
