/* One function for each command. Each returns its exit status, and sets `error` for STATUS_USAGE.
 */
#pragma once

#include "cli/options.h"
#include "git/range.h"
#include "store/store.h"

typedef enum {
    STATUS_DONE,
    STATUS_GATE,
    STATUS_USAGE,
    STATUS_VARIANT_FAILED,
    STATUS_GATE_UNCLEAR
} Status;

Status command_run(Options *options, GError **error);
Status command_compare(Options *options, GError **error);
Status command_bisect(Options *options, GError **error);
Status command_history(Options *options, GError **error);
Status command_time(Options *options, GError **error);
Status command_stats(Options *options, GError **error);
Status command_report(Options *options, GError **error);
Status command_explain(Options *options, GError **error);
Status command_advise(Options *options, GError **error);
Status command_tune(Options *options, GError **error);
Status command_export(Options *options, GError **error);
Status command_pack_study(Options *options, GError **error);
Status command_worker(Options *options, GError **error);
Status command_init(Options *options, GError **error);
Status command_doctor(Options *options, GError **error);

Status command_clean(Options *options, GError **error);

/* Whether --host names any but this machine. */
bool options_name_hosts(const Options *options);
/* `range` is NULL but for `bisect` and `history`. */
Status run_on_hosts(const Options *options, const Range *range, GError **error);

/* Fails now if the report could not be written at the end. */
bool deliver_check(const Options *options, GError **error);
/* Analyses `dataset`, writes the report and applies the gate. */
Status deliver(const Options *options, Dataset *dataset, GError **error);
/* The same for results files, of one host or many. */
Status deliver_stored(const Options *options, const Strings *paths, GError **error);
Status deliver_store(const Options *options, const Store *store, GError **error);
/* Fails if the format is one that only samples can take. */
bool deliver_check_document(const Options *options, GError **error);
bool deliver_report(const Options *options, Report *report, GError **error);
/* Applies the gate to a report of measurements, and writes it. */
Status deliver_gated(const Options *options, Report *report, bool host_failed, GError **error);
