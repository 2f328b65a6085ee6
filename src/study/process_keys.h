/* The keys of a workload that give its processes: `setup`, `prepare`, `server`, `services`, `run`,
 * `pin` and `reset`. */
#pragma once

#include "study/fields.h"

/* `entry` is the workload's, whose parameters have been read. */
bool read_processes(const Reader *reader, const Entry *entry, Workload *workload, GError **error);
/* The map of keys that describes `service`, within those of its workload. */
const Node *service_keys(const Node *workload, const ProcessSpec *service);
/* Of the value of a service's `stop`. */
bool stop_is_command(const char *text);
