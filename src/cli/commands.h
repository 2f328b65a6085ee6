/* One function for each command. Each returns its exit status, and sets `error` for STATUS_USAGE.
 */
#pragma once

#include "cli/options.h"

typedef enum { STATUS_DONE, STATUS_GATE, STATUS_USAGE, STATUS_VARIANT_FAILED } Status;

Status command_run(Options *options, GError **error);
Status command_time(Options *options, GError **error);
Status command_stats(Options *options, GError **error);
Status command_report(Options *options, GError **error);
Status command_clean(Options *options, GError **error);

/* Fails now if the report could not be written at the end. */
bool deliver_check(const Options *options, GError **error);
/* Analyses `dataset`, writes the report and applies the gate. */
Status deliver(const Options *options, Dataset *dataset, GError **error);
