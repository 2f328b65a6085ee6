/* `buildoff-helper launch`: starts, times and ends the jobs that buildoff sends it. */
#pragma once

#include "helper/launcher/batch.h"

int launcher_main(void);
/* For a forked process that has its first request and that one's jobs in memory already. */
_Noreturn void launcher_main_with(int socket, const Request *request, const Job *jobs);
