/* One start of a service, until the last of its processes is gone. Measuring and an export's
 * training both start and stop services through this. */
#pragma once

#include "helper/launcher/batch.h"

/* Carries out a REQUEST_SERVE, and sends its ServiceStates to the launcher's socket. */
void service_run(Launcher *launcher);
