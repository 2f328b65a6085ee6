/* Recognises the framework of a benchmark suite, by its command and by the project's source. */
#pragma once

#include "init/starter_server.h"

/* Sets the metric of `workload`, and may add options to its command. */
void starter_suite(Arena *arena, const char *folder, FirstWorkload *workload);
