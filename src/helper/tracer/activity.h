/* Samples how many processes of a watched run want a CPU. Unlike CPU over wall time, the answer
 * does not depend on what else the machine is doing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

void activity_reset(void);
void activity_add_process(pid_t pid);
/* Returns how many nanoseconds to wait for the next sample. */
int64_t activity_sample(void);
bool activity_was_parallel(void);
bool activity_was_idle(void);
